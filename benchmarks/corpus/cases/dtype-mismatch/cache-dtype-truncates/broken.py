import jax
import jax.numpy as jnp
from jax import lax


def empty_buffer(capacity):
    return {"rewards": jnp.full(capacity, 0), "cursor": 0}


@jax.jit
def push(buffer, rewards):
    stored = lax.dynamic_update_slice(buffer["rewards"], rewards, (buffer["cursor"],))
    return {"rewards": stored, "cursor": buffer["cursor"] + len(rewards)}


buffer = empty_buffer(5)
for episode in ([0.5, 1.5], [-0.25, 2.0]):
    buffer = push(buffer, jnp.array(episode))
assert buffer["rewards"].tolist() == [0.5, 1.5, -0.25, 2.0, 0.0]
