import equinox as eqx
import jax
import jax.numpy as jnp


class Features(eqx.Module):
    amplitudes: jax.Array
    frequencies: jax.Array = eqx.field(static=True)

    def __call__(self, time):
        return self.amplitudes @ jnp.cos(self.frequencies * time)


def member(index):
    return Features(jnp.full(3, 1.0 + index), jnp.arange(3.0) * (1 + index))


members = [member(index) for index in range(2)]
ensemble = jax.tree.map(lambda *leaves: jnp.stack(leaves), *members)
outputs = jax.vmap(lambda model: model(0.0))(ensemble)
assert outputs.tolist() == [3.0, 6.0]
