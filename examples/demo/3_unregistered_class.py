from dataclasses import dataclass

import jax
import jax.numpy as jnp


@dataclass
class Config:
    rate: jax.Array
    name: str


@jax.jit
def step(state):
    return state["w"] * (1 - state["cfg"].rate)


cfg = Config(jnp.array(0.25), "baseline")
print(step({"w": jnp.ones(2), "cfg": cfg}))
