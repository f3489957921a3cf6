import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from flax.training.train_state import TrainState

net = nn.Conv(2, (3, 3))
photos = jnp.ones((2, 5, 5, 1))
params = net.init(jax.random.key(0), photos)["params"]
state = TrainState.create(apply_fn=net.apply, params=params, tx=optax.sgd(0.01))

def energy(photos, params):
    return jnp.mean(net.apply({"params": params}, photos) ** 2)

@jax.jit
def learn(state, photos):
    grads = jax.grad(energy)(photos, state.params)
    return state.apply_gradients(grads=grads)

assert energy(photos, learn(state, photos).params) < energy(photos, params)
