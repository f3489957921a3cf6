import jax
import jax.numpy as jnp


def quantise(gain, threads, shades):
    edges = jnp.linspace(0.0, 1.0, shades)
    nearest = jnp.abs(gain * threads[:, None] - edges).argmin(axis=1)
    return edges[nearest]


class Loom:
    def __init__(self, shades, gain=1.0):
        self.shades = shades
        self.gain = gain
        self.dye = jax.jit(quantise, static_argnums=2)

    def weave(self, rows):
        woven = []
        for threads in rows:
            woven.append(self.dye(self.gain, threads, self.shades))
        return jnp.stack(woven)


def colour_error(loom, cartoon):
    return jnp.abs(loom.weave(cartoon) - cartoon).mean()


cartoon = jnp.array([[0.1, 0.45, 0.8], [0.3, 0.6, 0.95]])
coarse = colour_error(Loom(shades=2), cartoon)
fine = colour_error(Loom(shades=5), cartoon)

assert jnp.allclose(coarse, 0.25, atol=1e-3)
assert jnp.allclose(fine, 0.0667, atol=1e-3)
