"""A one-block convolutional denoiser over patches of a transect."""
import jax.numpy as jnp
from einops import rearrange
from flax import nnx

from survey import REGIMES

N_FREQS = 4


def level_features(level):
    angles = level[:, None] * 0.5 ** jnp.arange(N_FREQS)
    return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1)


class Block(nnx.Module):
    def __init__(self, width, *, rngs):
        self.norm = nnx.LayerNorm(width, rngs=rngs)
        self.film = nnx.Linear(width, 2 * width, rngs=rngs)
        self.conv = nnx.Conv(width, width, kernel_size=(3,), padding="SAME", rngs=rngs)

    def __call__(self, h, cond):
        scale, shift = rearrange(self.film(cond), "b (two d) -> two b 1 d", two=2)
        update = self.conv(nnx.silu(self.norm(h) * (1 + scale) + shift))
        return h + update


class Denoiser(nnx.Module):
    def __init__(self, channels, patch, width, *, rngs):
        self.channels = channels
        self.patch = patch
        self.stem = nnx.Linear(patch * channels, width, rngs=rngs)
        self.level_proj = nnx.Linear(2 * N_FREQS, width, rngs=rngs)
        self.wind = nnx.Embed(len(REGIMES), width, rngs=rngs)
        self.block = Block(width, rngs=rngs)
        self.head = nnx.Linear(width, patch * channels, rngs=rngs)

    def __call__(self, x, level, regime):
        cond = self.level_proj(level_features(level)) + self.wind(regime)
        tokens = rearrange(x, "b (n p) c -> b n (p c)", p=self.patch)
        h = self.stem(tokens)
        h = self.block(h, cond)
        return rearrange(self.head(h), "b n (p c) -> b (n p) c", p=self.patch)
