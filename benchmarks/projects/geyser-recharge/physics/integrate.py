import diffrax
import jax

from physics.chamber import after_eruption, recharge


def one_cycle(plumbing, leftover, times, cfg):
    integrator = cfg.fit.integrator
    solution = diffrax.diffeqsolve(
        diffrax.ODETerm(recharge),
        diffrax.Euler(),
        t0=0.0,
        t1=cfg.logging.minutes,
        dt0=integrator.dt,
        y0=after_eruption(leftover, cfg.site),
        args=(plumbing, cfg.site),
        saveat=diffrax.SaveAt(ts=times),
        max_steps=integrator.max_steps,
        adjoint=diffrax.ForwardMode(),
    )
    return solution.ys


def all_cycles(plumbing, leftovers, times, cfg):
    """Water with leaves of shape (eruption, time)."""
    return jax.vmap(lambda leftover: one_cycle(plumbing, leftover, times, cfg))(leftovers)
