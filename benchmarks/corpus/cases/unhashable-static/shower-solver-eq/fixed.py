from functools import partial

import jax
import jax.numpy as jnp


class Stepper:
    def __init__(self, generations):
        self.generations = generations

    def __eq__(self, other):
        return isinstance(other, Stepper) and self.generations == other.generations

    def __hash__(self):
        return hash(self.generations)

    @partial(jax.jit, static_argnums=0)
    def cascade(self, energy):
        return jnp.full(2**self.generations, energy / 2**self.generations)


particles = Stepper(generations=2).cascade(10.0)
assert particles.tolist() == [2.5, 2.5, 2.5, 2.5]
