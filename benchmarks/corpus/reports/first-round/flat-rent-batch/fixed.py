import equinox as eqx
import jax
import jax.numpy as jnp

class Rent(eqx.Module):
    layer: eqx.nn.Linear

    def __call__(self, flat):
        return 500.0 + 100.0 * self.layer(flat)


model = Rent(eqx.nn.Linear(4, 1, key=jax.random.key(0)))
flats = jnp.arange(28.0).reshape(7, 4) / 28
rents = jax.vmap(model)(flats)
assert rents.shape == (7, 1)
assert jnp.allclose(rents[2], model(flats[2]))
