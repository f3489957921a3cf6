"""Haiku modules."""

import haiku as hk
import jax
import jax.numpy as jnp


class NoiseFloor(hk.Module):
  """Subtracts a running estimate of the background in each band."""

  def __call__(self, x, is_training):
    floor = hk.get_state("floor", [x.shape[-1]], init=jnp.zeros)
    if is_training:
      floor = 0.6 * floor + 0.4 * jnp.mean(x.min(axis=1), axis=0)
      hk.set_state("floor", floor)
    return x - floor


class CallClassifier(hk.Module):

  def __init__(self, channels, num_species, name=None):
    super().__init__(name=name)
    self._channels = channels
    self._num_species = num_species

  def __call__(self, spectrogram, mask, is_training):
    h = NoiseFloor()(spectrogram, is_training)
    h = hk.Conv1D(self._channels, kernel_shape=3, with_bias=False)(h)
    h = hk.BatchNorm(True, True, decay_rate=0.9)(h, is_training)
    h = jax.nn.relu(h) * mask[:, :, None]
    pooled = h.sum(axis=1) / mask.sum(axis=1, keepdims=True)
    if is_training:
      pooled = hk.dropout(hk.next_rng_key(), 0.1, pooled)
    return hk.Linear(self._num_species, name="logits")(pooled)
