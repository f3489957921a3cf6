import jax
import jax.numpy as jnp


def humidity(params, hours):
    walls = params["walls"]
    return walls["dampnes"] * hours + params["base"]


def loss(params):
    hours = jnp.arange(3.0)
    return jnp.sum((humidity(params, hours) - hours) ** 2)


params = {"walls": {"dampness": 2.0}, "base": 0.0}
slopes = jax.grad(loss)(params)
assert slopes["walls"]["dampness"] == 10.0
