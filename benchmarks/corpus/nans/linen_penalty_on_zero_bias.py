"""Weight decay squares the norm of each parameter, and the biases start at zero."""
# After https://github.com/jax-ml/jax/issues/21723
import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

net = nn.Sequential([nn.Dense(4), nn.tanh, nn.Dense(1)])
rule = optax.adam(0.01)

def size(leaf):
    return jnp.linalg.norm(leaf) ** 2  # culprit

def loss(params, x, y):
    fit = jnp.mean((net.apply(params, x) - y) ** 2)
    return fit + 1e-3 * sum(size(leaf) for leaf in jax.tree.leaves(params))

@jax.jit
def function(params, state, x, y):
    steps, state = rule.update(jax.grad(loss)(params, x, y), state)
    return optax.apply_updates(params, steps)

x = jnp.arange(6.0).reshape(3, 2)
params = net.init(jax.random.key(0), x)
args = (params, rule.init(params), x, jnp.ones((3, 1)))
