import flax.linen as nn
import jax.numpy as jnp

from config import AudioConfig, ModelConfig
from frontend import log_bands


class AttentivePool(nn.Module):
    heads: int

    @nn.compact
    def __call__(self, x):
        batch, frames, channels = x.shape
        weights = nn.softmax(nn.Dense(self.heads, name="score")(x), axis=1)
        values = x.reshape(batch, frames, self.heads, channels // self.heads)
        pooled = jnp.einsum("bth,bthc->bhc", weights, values)
        return pooled.reshape(batch, -1)


class KnockNet(nn.Module):
    cfg: ModelConfig
    audio: AudioConfig

    @nn.compact
    def __call__(self, wave, mass, train):
        x = log_bands(wave, self.audio)
        x = nn.Conv(self.cfg.channels, (3,), name="stem")(x)
        x = nn.BatchNorm(use_running_average=not train, momentum=0.7)(x)
        x = nn.relu(x)
        onset = self.param("onset", nn.initializers.zeros, x.shape[1:])
        x = x + onset
        h = AttentivePool(self.cfg.heads)(x)
        h = nn.Dropout(self.cfg.dropout, deterministic=not train)(h)
        size = jnp.log(mass / 5.5)[:, None]
        h = jnp.concatenate([h, size], axis=-1)
        logits = nn.Dense(self.cfg.n_grades, name="head")(h)
        return logits
