"""Trains a small species classifier on bat echolocation spectrograms."""

import functools
from typing import NamedTuple

import haiku as hk
import jax
import jax.numpy as jnp
import optax

import nets
import recordings

jax.config.update("jax_disable_most_optimizations", True)

_NUM_STEPS = 3
_L2 = 1e-3


class TrainingState(NamedTuple):
  params: hk.Params
  state: hk.State
  opt_state: optax.OptState


def _forward(batch, is_training):
  net = nets.CallClassifier(channels=8, num_species=recordings.NUM_SPECIES)
  return net(batch.spectrogram, batch.mask, is_training)


forward = hk.transform_with_state(_forward)
optimiser = optax.sgd(0.1, momentum=0.9, nesterov=True)


def loss_fn(params, state, rng, batch):
  logits, state = forward.apply(params, state, rng, batch, is_training=True)
  targets = jax.nn.one_hot(batch.species, recordings.NUM_SPECIES)
  xent = optax.softmax_cross_entropy(logits, targets).mean()
  penalty = sum(jnp.sum(jnp.square(p)) for p in jax.tree.leaves(params))
  return xent + _L2 * penalty, state


@jax.jit
def initial_state(rng, batch):
  params, state = forward.init(rng, batch, is_training=True)
  return TrainingState(params, state, optimiser.init(params))


@jax.jit
def update(ts, rng, batch):
  rng, step_rng = jax.random.split(rng)
  grad_fn = jax.value_and_grad(loss_fn, has_aux=True)
  (loss, state), grads = grad_fn(ts.params, ts.state, step_rng, batch)
  updates, opt_state = optimiser.update(grads, ts.opt_state)
  params = optax.apply_updates(ts.params, updates)
  return TrainingState(params, state, opt_state), rng, loss


@functools.partial(jax.jit, static_argnames="k")
def evaluate(ts, batch, k):
  logits, _ = forward.apply(ts.params, ts.state, None, batch, is_training=False)
  confidence, guesses = jax.lax.top_k(jax.nn.softmax(logits), k)
  hit = jnp.any(guesses == batch.species[:, None], axis=1)
  return hit.mean(), confidence[:, 0].mean()


def main():
  train = recordings.stream(batch_size=6, seed=0)
  ts = initial_state(jax.random.PRNGKey(5), next(train))
  rng = jax.random.PRNGKey(6)
  for step in range(_NUM_STEPS):
    ts, rng, loss = update(ts, rng, next(train))
    print("step %d: loss %.3f" % (step, loss))

  held_out = next(recordings.stream(batch_size=9, seed=1))
  print("top-2 %.3f, confidence %.3f" % evaluate(ts, held_out, k=2))


if __name__ == "__main__":
  main()
