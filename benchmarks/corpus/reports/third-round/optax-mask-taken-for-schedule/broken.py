import equinox as eqx
import jax
import jax.numpy as jnp
import optax

layer = eqx.nn.Linear(3, 2, key=jax.random.key(0))
decayed = jax.tree.map(lambda leaf: leaf.ndim == 2, layer)

make = optax.inject_hyperparams(optax.adamw)
rule = make(learning_rate=0.01, mask=decayed)
state = rule.init(layer)
assert jnp.allclose(state.hyperparams["learning_rate"], 0.01)
