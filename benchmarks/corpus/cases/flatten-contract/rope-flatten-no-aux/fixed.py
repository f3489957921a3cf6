import jax
import jax.numpy as jnp
from jax import tree_util


class Rope:
    def __init__(self, length, stiffness, damping):
        self.length, self.stiffness, self.damping = length, stiffness, damping

    def tension(self, drop, speed):
        stretch = jnp.maximum(drop - self.length, 0.0)
        return self.stiffness * stretch + self.damping * speed * (stretch > 0)


def flatten_rope(rope):
    return (rope.length, rope.stiffness, rope.damping), None


tree_util.register_pytree_node(Rope, flatten_rope, lambda _, parts: Rope(*parts))


@jax.jit
def tick(rope, drop, speed, dt=0.1):
    speed = speed + dt * (9.8 - rope.tension(drop, speed))
    return drop + dt * speed, speed


def fall(rope, ticks):
    drop = speed = jnp.zeros(())
    for _ in range(ticks):
        drop, speed = tick(rope, drop, speed)
    return drop


depth = fall(Rope(length=1.0, stiffness=20.0, damping=2.0), ticks=10)

assert jnp.allclose(depth, 1.9092, atol=1e-3)
