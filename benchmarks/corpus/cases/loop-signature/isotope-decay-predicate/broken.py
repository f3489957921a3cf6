import jax
import jax.numpy as jnp


def cooling_time(activity, keep, *, limit):
    def still_hot(state):
        _, levels = state
        return levels > limit

    def wait(state):
        years, levels = state
        return years + 1, levels * keep

    return jax.lax.while_loop(cond_fun=still_hot, body_fun=wait, init_val=(0, activity))[0]


years = jax.jit(cooling_time)(jnp.array([8.0, 3.0, 20.0]), jnp.array([0.5, 0.5, 0.1]), limit=1.0)
assert years == 3
