from dataclasses import dataclass, field


@dataclass(frozen=True)
class Site:
    groundwater_temp: float = 60.0
    steam_temp: float = 160.0
    surface_temp: float = 10.0
    boiling_temp: float = 118.0
    temp_after_eruption: float = 93.0


@dataclass(frozen=True)
class Logging:
    minutes: float = 40.0
    samples: int = 12
    leftovers: tuple = (0.15, 0.3, 0.5)  # how full the chamber is after each eruption
    noise: tuple = (0.01, 0.4)  # per sensor: pressure in bar, temperature in C
    seed: int = 5


@dataclass(frozen=True)
class Integrator:
    dt: float = 1.0
    max_steps: int = 64


@dataclass(frozen=True)
class Fit:
    rtol: float = 1e-3
    atol: float = 1e-3
    max_steps: int = 40
    integrator: Integrator = field(default_factory=Integrator)


@dataclass(frozen=True)
class Experiment:
    site: Site = field(default_factory=Site)
    logging: Logging = field(default_factory=Logging)
    fit: Fit = field(default_factory=Fit)
