import argparse
import jax.numpy as jnp
import optax

parser = argparse.ArgumentParser()
parser.add_argument("--steps", type=int)
parser.add_argument("--warmup", type=int, default=2)
options = parser.parse_args(["--steps", "12"])


def make_schedule(options):
    rise = optax.linear_schedule(0.0, 1.0, options.warmup)
    fall = optax.linear_schedule(1.0, 0.0, options.steps - options.warmup)
    return optax.join_schedules([rise, fall], [options.warmup])


rates = make_schedule(options)(jnp.array([1, 7]))
assert jnp.allclose(rates, 0.5)
