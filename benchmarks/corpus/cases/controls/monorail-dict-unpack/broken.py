import jax
import jax.numpy as jnp

PENALTY = {"brake": 2.0, "motor": 1.0}


def wear(efforts):
    total = 0.0
    for name, effort in efforts:
        total += PENALTY[name] * jnp.sum(effort**2)
    return total


efforts = {"brake": jnp.ones(2), "motor": jnp.full(2, 3.0)}
value, slopes = jax.jit(jax.value_and_grad(wear))(efforts)
assert value == 22.0
