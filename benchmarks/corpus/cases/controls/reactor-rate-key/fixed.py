import jax
import jax.numpy as jnp

CONSTANTS = {"forward": 0.5, "backward": 0.25}


def react(amounts, _):
    flow = CONSTANTS["forward"] * amounts[0] - CONSTANTS["backward"] * amounts[1]
    return amounts + jnp.array([-flow, flow]), flow


@jax.jit
def run(amounts):
    return jax.lax.scan(react, amounts, length=2)


amounts, flows = run(jnp.array([4.0, 0.0]))
assert flows.tolist() == [2.0, 0.5]
