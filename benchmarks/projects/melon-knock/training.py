from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax.training import train_state

from model import KnockNet


class State(train_state.TrainState):
    batch_stats: Any


def create_state(cfg, key):
    net = KnockNet(cfg.model, cfg.audio)
    dummy_wave = jnp.zeros((1, cfg.audio.clip_len))
    dummy_mass = jnp.ones((1,))
    init = jax.jit(lambda k: net.init(k, dummy_wave, dummy_mass, train=False))
    variables = init(key)
    tx = optax.adamw(cfg.lr, weight_decay=cfg.weight_decay)
    return State.create(
        apply_fn=net.apply, params=variables["params"], tx=tx, batch_stats=variables["batch_stats"]
    )


@jax.jit
def train_step(state, batch, key):
    dropout_key = jax.random.fold_in(key, state.step)

    def loss_fn(params):
        logits, updated = state.apply_fn(
            {"params": params, "batch_stats": state.batch_stats},
            batch["wave"], batch["mass"], train=True,
            rngs={"dropout": dropout_key},
            mutable=["batch_stats"],
        )
        losses = optax.softmax_cross_entropy_with_integer_labels(logits, batch["grade"])
        return losses.mean(), updated

    (loss, updated), grads = jax.value_and_grad(loss_fn, has_aux=True)(state.params)
    state = state.apply_gradients(grads=grads, batch_stats=updated["batch_stats"])
    return state, loss


@jax.jit
def evaluate(state, data):
    variables = {"params": state.params, "batch_stats": state.batch_stats}
    scores = state.apply_fn(variables, data["wave"], data["mass"], train=False)
    probs = jax.nn.softmax(scores)
    truth = jax.nn.one_hot(data["grade"], 3)
    brier = jnp.sum((probs - truth) ** 2, axis=-1).mean()
    accuracy = jnp.mean(probs.argmax(-1) == data["grade"])
    return {"accuracy": accuracy, "brier": brier}
