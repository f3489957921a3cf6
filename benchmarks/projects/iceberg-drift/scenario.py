"""Units are kilometres and hours."""
from types import SimpleNamespace

SEA = SimpleNamespace(
    dt=0.5,
    substeps=2,
    coriolis=0.45,
    water_drag=0.6,
    wind_drag=0.02,
    melt=0.004,
    gust=0.15,
)

RADAR = SimpleNamespace(
    stations=((0.0, -6.0), (9.0, 2.0), (-4.0, 7.0)),
    range_sd=0.25,
)

RUN = SimpleNamespace(seed=2, hours=12, particles=400, min_ess=0.5, forecast_hours=4)
