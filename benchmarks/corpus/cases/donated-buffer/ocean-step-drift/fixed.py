import jax
import jax.numpy as jnp


def diffuse(state, rate):
    salt = state["salt"]
    laplacian = jnp.roll(salt, 1) - 2 * salt + jnp.roll(salt, -1)
    return {"salt": salt + rate * laplacian}


step = jax.jit(diffuse)


def spin_up(state, steps):
    drifts = []
    for _ in range(steps):
        new_state = step(state, 0.25)
        drifts.append(float(jnp.abs(new_state["salt"] - state["salt"]).max()))
        state = new_state
    return drifts


drifts = spin_up({"salt": jnp.array([4.0, 0.0, 0.0, 0.0])}, steps=2)
assert drifts == [2.0, 0.5]
