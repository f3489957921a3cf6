import jax
import jax.numpy as jnp

BASE_FEE = 3.0


def price_parcel(unused, parcel):
    volumetric = parcel["sides"].prod() / 5000
    billed = jnp.maximum(parcel["kilos"], volumetric)
    return None, (billed, BASE_FEE + 2 * billed)


parcels = {
    "kilos": jnp.array([1.0, 6.0]),
    "sides": jnp.array([[50.0, 20.0, 20.0], [10.0, 10.0, 10.0]]),
}
_, (billed, prices) = jax.lax.scan(price_parcel, None, parcels)

assert jnp.allclose(billed, jnp.array([4.0, 6.0]))
assert jnp.allclose(prices, jnp.array([11.0, 15.0]))
