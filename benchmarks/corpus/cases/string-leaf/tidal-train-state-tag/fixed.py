import jax
import jax.numpy as jnp
import optax
from flax import struct
from flax.training import train_state


class State(train_state.TrainState):
    run_name: str = struct.field(pytree_node=False)


def predict(params, phase):
    return params["amplitude"] * phase


@jax.jit
def update(state, phase, height):
    grads = jax.grad(lambda p: (state.apply_fn(p, phase) - height) ** 2)(state.params)
    return state.apply_gradients(grads=grads)


state = State.create(apply_fn=predict, params={"amplitude": jnp.array(0.0)}, tx=optax.sgd(0.25), run_name="m2-fit")
state = update(state, 1.0, 4.0)
assert state.params["amplitude"] == 2.0
assert state.run_name == "m2-fit"
