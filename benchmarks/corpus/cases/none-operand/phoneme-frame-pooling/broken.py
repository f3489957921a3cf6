import flax.linen as nn
import jax
import jax.numpy as jnp


class Pool(nn.Module):
    @nn.compact
    def __call__(self, frames, keep=None):
        gain = self.param("gain", nn.initializers.ones, (frames.shape[-1],))
        return jnp.where(keep, frames * gain, 0.0).sum(axis=0)


frames = jnp.arange(6.0).reshape(3, 2)
model = Pool()
variables = model.init(jax.random.key(0), frames, keep=frames > 1)
pooled = jax.jit(model.apply)(variables, frames)
assert pooled.tolist() == [6.0, 9.0]
