"""The diagonal of a distance matrix is masked only after the square root."""
# After https://github.com/jax-ml/jax/issues/3407
import jax
import jax.numpy as jnp

def distances(places):
    squares = jnp.sum((places[:, None] - places[None]) ** 2, -1)
    return jnp.sqrt(squares)  # culprit

def repulsion(places):
    others = ~jnp.eye(len(places), dtype=bool)
    return jnp.sum(jnp.where(others, jnp.exp(-distances(places)), 0.0))

@jax.jit
def function(places):
    return places - 0.1 * jax.grad(repulsion)(places)

args = (jnp.array([[0.0, 0.0], [1.0, 0.5], [-1.0, 2.0]]),)
