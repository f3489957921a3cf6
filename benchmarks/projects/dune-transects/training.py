import jax
import numpy as np
import optax
from flax import nnx

from diffusion import corrupt
from survey import batches


def denoising_loss(model, schedule, batch, key):
    noisy, level, eps = corrupt(schedule, batch["profile"], key)
    predicted = model(noisy, level, batch["regime"])
    error = optax.squared_error(predicted, eps)
    return error.mean()


@nnx.jit
def train_step(model, optimizer, schedule, batch, key):
    loss, grads = nnx.value_and_grad(denoising_loss)(model, schedule, batch, key)
    optimizer.update(model, grads)
    return loss


@nnx.jit
def validate(model, schedule, data, key):
    return denoising_loss(model, schedule, data, key)


def fit(model, optimizer, schedule, data, args, key):
    history = []
    for epoch in range(args.epochs):
        losses = []
        for batch in batches(data, args.batch, epoch):
            key, step_key = jax.random.split(key)
            losses.append(train_step(model, optimizer, schedule, batch, step_key))
        history.append(float(np.mean(losses)))
    return history
