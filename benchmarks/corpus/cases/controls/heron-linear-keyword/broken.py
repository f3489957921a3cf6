import equinox as eqx
import jax
import jax.numpy as jnp


def build(key):
    return eqx.nn.MLP(in_size=2, out_size=1, hidden_size=4, depth=1, key=key)


keys = jax.random.split(jax.random.key(0), 3)
ensemble = eqx.filter_vmap(build)(keys)
predict = eqx.filter_vmap(lambda model, x: model(x), in_axes=(eqx.if_array(0), None))
guesses = predict(ensemble, jnp.ones(2))
assert guesses.shape == (3, 1)
