from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax


class Cell(eqx.Module):
    recurrent: jax.Array
    drive: jax.Array

    def __call__(self, hidden, sample):
        return jnp.tanh(self.recurrent @ hidden + self.drive * sample)


class Listener(eqx.Module):
    cell: Cell
    readout: jax.Array

    def __call__(self, song):
        hidden, _ = lax.scan(partial(Cell.__call__, self.cell), jnp.zeros(3), song)
        return self.readout @ hidden


@eqx.filter_jit
def identify(model, songs):
    return jax.vmap(model)(songs)


model = Listener(Cell(0.5 * jnp.eye(3), jnp.array([1.0, -0.5, 0.2])), readout=jnp.ones(3))
recordings = jnp.sin(jnp.arange(16.0)).reshape(2, 2, 4)
scores = [identify(model, songs) for songs in recordings]

assert jnp.allclose(scores[0], jnp.array([0.3256, 0.2522]), atol=1e-3)
assert jnp.allclose(scores[1], jnp.array([-0.5213, 0.4962]), atol=1e-3)
