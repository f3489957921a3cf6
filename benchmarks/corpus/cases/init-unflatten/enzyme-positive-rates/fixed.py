import jax
import jax.numpy as jnp
import jax.tree_util as jtu


class Kinetics:
    def __init__(self, vmax, km):
        if km <= 0:
            raise ValueError("the Michaelis constant must be positive")
        self.vmax, self.km = vmax, km


def rebuild(_, leaves):
    kinetics = object.__new__(Kinetics)
    kinetics.vmax, kinetics.km = leaves
    return kinetics


jtu.register_pytree_node(Kinetics, lambda k: ((k.vmax, k.km), None), rebuild)


def velocity(kinetics, substrate):
    return kinetics.vmax * substrate / (kinetics.km + substrate)


slopes = jax.grad(velocity)(Kinetics(4.0, 1.0), 1.0)
assert jnp.isclose(slopes.vmax, 0.5)
assert jnp.isclose(slopes.km, -1.0)
