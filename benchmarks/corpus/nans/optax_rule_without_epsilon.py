"""A hand-made Optax rule divides by the gradient's magnitude with no epsilon, and one weight is unused."""
# After https://github.com/kozistr/pytorch_optimizer/issues/120
import jax
import jax.numpy as jnp
import optax

def unit_size(grad):
    magnitude = jnp.sqrt(grad**2)
    return grad / magnitude  # culprit

rule = optax.chain(optax.stateless(lambda grads, _: jax.tree.map(unit_size, grads)), optax.sgd(0.1))

def loss(params, x, y):
    return jnp.mean((x @ params["w"] + params["b"] - y) ** 2)

@jax.jit
def function(params, x, y):
    steps, _ = rule.update(jax.grad(loss)(params, x, y), rule.init(params))
    return optax.apply_updates(params, steps)

args = ({"w": jnp.ones(2), "b": jnp.array(0.5)}, jnp.array([[1.0, 0.0], [2.0, 0.0]]), jnp.zeros(2))
