import flax.linen as nn
import jax
import jax.numpy as jnp

class Tower(nn.Module):
    depth: int

    def setup(self):
        self.stages = [nn.Dense(8) for _ in range(self.depth)]
        self.stages += [nn.Dense(2)]

    def __call__(self, h):
        for stage in self.stages:
            h = nn.tanh(stage(h))
        return h

out, variables = Tower(depth=2).init_with_output(jax.random.key(0), jnp.ones((5, 3)))
assert out.shape == (5, 2)
assert len(variables["params"]) == 3
