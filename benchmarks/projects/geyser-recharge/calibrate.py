import equinox as eqx
import jax.numpy as jnp
import optimistix as optx

from loggers import predict


def residuals(plumbing, args):
    times, leftovers, readings, cfg = args
    misfit = predict(plumbing, leftovers, times, cfg) - readings
    scaled = misfit / jnp.asarray(cfg.logging.noise)
    return scaled, jnp.sqrt(jnp.mean(scaled**2))


@eqx.filter_jit
def calibrate(guess, times, leftovers, readings, cfg):
    solver = optx.GaussNewton(rtol=cfg.fit.rtol, atol=cfg.fit.atol)
    solution = optx.least_squares(
        residuals,
        solver,
        guess,
        args=(times, leftovers, readings, cfg),
        has_aux=True,
        max_steps=cfg.fit.max_steps,
    )
    return solution.value, solution.aux
