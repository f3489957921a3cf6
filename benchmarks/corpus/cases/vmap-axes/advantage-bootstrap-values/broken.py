import jax
import jax.numpy as jnp


def advantages(rewards, values, gamma=0.5):
    def back(running, step):
        delta = step["reward"] + gamma * step["next"] - step["values"]
        running = delta + gamma * running
        return running, running

    steps = {"reward": rewards, "values": values, "next": values[1:]}
    return jax.lax.scan(back, 0.0, steps, reverse=True)[1]


rewards = jnp.array([1.0, 1.0, 1.0])
values = jnp.array([0.0, 0.0, 0.0, 8.0])
gains = jax.jit(advantages)(rewards, values)
assert gains.tolist() == [2.75, 3.5, 5.0]
