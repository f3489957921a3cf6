import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from flax import struct
from flax.training import train_state


class RunState(train_state.TrainState):
    run_name: str = struct.field(pytree_node=False)


def create_state(name, learning_rate):
    model = nn.Dense(1, kernel_init=nn.initializers.zeros)
    params = model.init(jax.random.key(0), jnp.ones((1, 2)))["params"]
    return RunState.create(apply_fn=model.apply, params=params, tx=optax.sgd(learning_rate), run_name=name)


@jax.jit
def train_step(state, weather, catch):
    def loss(params):
        predicted = state.apply_fn({"params": params}, weather)[:, 0]
        return jnp.mean((predicted - catch) ** 2)

    value, grads = jax.value_and_grad(loss)(state.params)
    return state.apply_gradients(grads=grads), value


state = create_state("june-traps", learning_rate=0.1)
weather = jnp.array([[1.0, 0.0], [0.5, 1.0], [0.0, 2.0]])
for _ in range(4):
    state, value = train_step(state, weather, catch=jnp.array([3.0, 2.0, 1.0]))

assert state.run_name == "june-traps"
assert jnp.allclose(value, 1.0285, atol=1e-3)
