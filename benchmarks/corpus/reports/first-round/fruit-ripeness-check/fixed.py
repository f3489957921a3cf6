import flax.linen as nn
import jax
import jax.numpy as jnp

class Ripeness(nn.Module):
    @nn.compact
    def __call__(self, colour):
        return nn.sigmoid(nn.Dense(1, kernel_init=nn.initializers.zeros)(colour))


def judge(grader, variables, colour):
    return grader.apply(variables, colour)[:, 0]


colour = jnp.ones((2, 3))
grader = Ripeness()
variables = grader.init(jax.random.key(0), colour)
ripe = jax.jit(judge, static_argnums=0)(grader, variables, colour)
assert ripe.tolist() == [0.5, 0.5]
