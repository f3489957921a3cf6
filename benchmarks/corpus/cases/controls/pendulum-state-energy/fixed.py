import jax
import jax.numpy as jnp


@jax.tree_util.register_pytree_node_class
class Pendulum:
    def __init__(self, speed, length):
        self.speed = speed
        self.length = length

    def tree_flatten(self):
        return (self.speed,), self.length

    @classmethod
    def tree_unflatten(cls, length, children):
        return cls(children[0], length)

    def energy(self):
        return 0.5 * (self.length * self.speed) ** 2


energy = jax.jit(jax.vmap(Pendulum.energy))(Pendulum(jnp.array([1.0, 2.0]), 2.0))
assert energy.tolist() == [2.0, 8.0]
