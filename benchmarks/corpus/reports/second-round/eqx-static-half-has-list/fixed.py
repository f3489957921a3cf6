import functools
import equinox as eqx
import jax
import jax.numpy as jnp

class Chain(eqx.Module):
    links: list

    def __call__(self, x):
        for link in self.links:
            x = link(x)
        return x

@functools.partial(jax.jit, static_argnames="skeleton")
def predict(arrays, skeleton, x):
    return eqx.combine(arrays, skeleton)(x)

chain = Chain((eqx.nn.Linear(2, 3, key=jax.random.key(0)), jnp.tanh))
arrays, skeleton = eqx.partition(chain, eqx.is_array)
assert predict(arrays, skeleton, jnp.ones(2)).shape == (3,)
