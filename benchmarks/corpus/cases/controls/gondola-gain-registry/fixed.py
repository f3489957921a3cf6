from types import SimpleNamespace

import equinox as eqx
import jax
import jax.numpy as jnp

CABLES = {"steel": SimpleNamespace(label="steel_cable")}


class Gondola(eqx.Module):
    mass: jax.Array
    cable: str = eqx.field(static=True)

    def __call__(self, riders):
        with jax.named_scope(CABLES.get(self.cable).label):
            return self.mass + 80.0 * riders


gondola = Gondola(jnp.float32(500.0), "steel")
assert eqx.filter_jit(gondola)(jnp.float32(2.0)) == 660.0
