import jax
import jax.numpy as jnp


def mismatch(soil):
    return (soil["clay"] - 2.0) ** 2 + jnp.sum((soil["sand"] - 4.0) ** 2)


@jax.jit
def improve(soil, iteration):
    rate = 0.5 / (1.0 + iteration)
    slopes = jax.grad(mismatch)(soil)
    steps = rate * slopes
    return jax.tree.map(jnp.subtract, soil, steps)


soil = improve({"clay": 0.0, "sand": jnp.zeros(2)}, 1)
assert soil["clay"] == 1.0
assert soil["sand"].tolist() == [2.0, 2.0]
