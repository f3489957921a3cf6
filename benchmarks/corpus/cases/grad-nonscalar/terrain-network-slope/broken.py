import equinox as eqx
import jax
import jax.numpy as jnp


def downhill(terrain, positions):
    slopes = jax.vmap(jax.grad(terrain))(positions)
    return -slopes


terrain = eqx.nn.MLP(2, 1, 16, 2, activation=jnp.tanh, key=jax.random.key(7))
hikers = jnp.array([[0.0, 0.5], [1.0, -1.0], [-0.3, 0.2]])

heading = downhill(terrain, hikers)
before = jax.vmap(terrain)(hikers)
after = jax.vmap(terrain)(hikers + 0.1 * heading)

assert heading.shape == (3, 2)
assert bool((after < before).all())
