import jax
import jax.numpy as jnp
import optax

factory = optax.inject_hyperparams(optax.adafactor)
tuner = factory(learning_rate=0.02)
table = {"rows": jnp.ones((6, 4))}

@jax.jit
def start(table):
    return tuner.init(table)

state = start(table)
assert jnp.allclose(state.hyperparams["learning_rate"], 0.02)
