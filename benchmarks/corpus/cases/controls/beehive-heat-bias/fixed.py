import jax
import jax.numpy as jnp


def init(sensors):
    return {"dense": {"kernel": jnp.ones((sensors, 1)), "bias": jnp.full(1, 0.5)}}


@jax.jit
def core_heat(params, readings):
    layer = params["dense"]
    return readings @ layer["kernel"] + layer["bias"]


heat = core_heat(init(2), jnp.array([[16.0, 18.0]]))
assert heat[0, 0] == 34.5
