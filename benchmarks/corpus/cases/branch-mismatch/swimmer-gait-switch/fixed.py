import jax.numpy as jnp
from jax import lax, vmap


def stroke(velocity):
    return {"thrust": 2.0 * velocity, "cost": 1.0}


def brake(velocity):
    return {"thrust": -velocity, "cost": 0.5}


def glide(velocity):
    return {"thrust": jnp.zeros_like(velocity), "cost": 0.0}


GAITS = (stroke, brake, glide)
effect = vmap(lambda gait, v: lax.switch(gait, GAITS, v))(jnp.array([2, 0, 1]), jnp.ones((3, 2)))
assert effect["thrust"].tolist() == [[0.0, 0.0], [2.0, 2.0], [-1.0, -1.0]]
