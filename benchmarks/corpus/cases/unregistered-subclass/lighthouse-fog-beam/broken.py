import dataclasses

import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Beam:
    power: jax.Array

    def intensity(self, miles):
        return self.power / miles**2


@dataclasses.dataclass(frozen=True)
class FoggyBeam(Beam):
    extinction: jax.Array

    def intensity(self, miles):
        return super().intensity(miles) * jnp.exp(-self.extinction * miles)


def misfit(beam, miles, observed):
    return jnp.sum((beam.intensity(miles) - observed) ** 2)


def refine(beam, *data, steps=3):
    for _ in range(steps):
        grads = jax.grad(misfit)(beam, *data)
        beam = jax.tree.map(lambda p, g: p - 0.05 * g, beam, grads)
    return beam


miles = jnp.array([1.0, 2.0])
clear = refine(Beam(jnp.array(2.0)), miles, jnp.array([2.4, 0.6]))
foggy = refine(FoggyBeam(clear.power, jnp.array(0.1)), miles, jnp.array([1.5, 0.2]))

assert jnp.allclose(foggy.extinction, 0.2682, atol=1e-3)
