import equinox as eqx
import jax
import jax.numpy as jnp
first, second = jax.random.split(jax.random.key(0))
sorter = eqx.nn.Sequential(
    [
        eqx.nn.Linear(3, 3, key=first),
        eqx.nn.Linear(3, 3, key=second),
        jax.nn.softmax,
    ]
)
odds = sorter(jnp.ones(3))
assert odds.shape == (3,)
assert jnp.allclose(odds.sum(), 1.0)
