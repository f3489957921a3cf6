import jax
import jax.numpy as jnp
import optax
from flax import nnx

layer = nnx.Linear(2, 1, rngs=nnx.Rngs(0))

def label(tree):
    return jax.tree.map(lambda leaf: "matrix" if leaf.ndim == 2 else "offset", tree)

groups = label(nnx.state(layer, nnx.Param))
rule = optax.partition({"matrix": optax.set_to_zero(), "offset": optax.sgd(0.5)}, groups)
trainer = nnx.Optimizer(layer, rule, wrt=nnx.Param)
grads = nnx.grad(lambda m: m(jnp.ones(2)).sum())(layer)
trainer.update(layer, grads)
assert jnp.allclose(layer.bias[...], -0.5)
