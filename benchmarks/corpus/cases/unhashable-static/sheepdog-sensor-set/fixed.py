import functools

import jax
import jax.numpy as jnp

RULES = {
    "gather": lambda flock: flock.mean() - flock,
    "drive": lambda flock: jnp.ones_like(flock),
    "graze": lambda flock: -0.1 * flock,
}


@functools.partial(jax.jit, static_argnames=["active"])
def herd(flock, active):
    push = sum(RULES[name](flock) for name in sorted(active))
    return flock + 0.5 * push


def rules_without(*skipped):
    return frozenset(RULES) - set(skipped)


def trial(flock, phases):
    for skipped, steps in phases:
        for _ in range(steps):
            flock = herd(flock, active=rules_without(*skipped))
    return flock


phases = [(("drive",), 2), (("graze", "gather"), 3)]
penned = trial(jnp.array([0.0, 4.0, 8.0]), phases)

assert jnp.allclose(penned, jnp.array([4.3, 5.11, 5.92]), atol=1e-3)
