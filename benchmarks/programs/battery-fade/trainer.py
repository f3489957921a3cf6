from functools import cached_property

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from cells import CellDataset
from configuration import TrainerConfig


class QuantileRegressor(nn.Module):
    hidden_dim: int
    num_quantiles: int

    def setup(self) -> None:
        self.body = nn.Dense(self.hidden_dim, kernel_init=nn.initializers.normal(0.3))
        self.gaps = nn.Dense(self.num_quantiles, kernel_init=nn.initializers.zeros)

    def __call__(self, readings: jax.Array) -> jax.Array:
        changes = jnp.diff(readings, axis=1)
        hidden = nn.gelu(self.body(changes.reshape(len(changes), -1)))
        return jnp.cumsum(0.4 * nn.softplus(self.gaps(hidden)), axis=-1)


class Trainer:
    """Owns the model, its optimiser and a moving average of the weights."""

    def __init__(self, config: TrainerConfig, num_features: int) -> None:
        self.config = config
        self.model = QuantileRegressor(config.hidden_dim, len(config.quantiles))
        example = jnp.zeros((1, config.cycles, num_features))
        self.params = jax.jit(self.model.init)(jax.random.key(config.seed), example)
        self.ema_params = self.params
        self.opt_state = jax.jit(self.optimizer.init)(self.params)
        self.history: list[float] = []
        self._step = jax.jit(self._train_step)

    @cached_property
    def optimizer(self) -> optax.GradientTransformation:
        schedule = optax.cosine_decay_schedule(self.config.peak_lr, self.config.total_steps)
        return optax.adamw(schedule, weight_decay=1e-2)

    @property
    def levels(self) -> jax.Array:
        return jnp.asarray(self.config.quantiles)

    @property
    def num_parameters(self) -> int:
        return sum(leaf.size for leaf in jax.tree.leaves(self.params))

    def pinball_loss(self, params, readings, capacity) -> jax.Array:
        residual = capacity[:, None] - self.model.apply(params, readings)
        return jnp.maximum(self.levels * residual, (self.levels - 1) * residual).mean()

    def _train_step(self, params, ema_params, opt_state, batch):
        loss, grads = jax.value_and_grad(self.pinball_loss)(params, *batch)
        updates, opt_state = self.optimizer.update(grads, opt_state, params)
        params = optax.apply_updates(params, updates)
        ema_params = optax.incremental_update(params, ema_params, 1 - self.config.ema_decay)
        return params, ema_params, opt_state, loss

    def fit(self, dataset: CellDataset) -> None:
        size = self.config.batch_size
        for i in range(self.config.total_steps):
            batch = dataset[i * size:(i + 1) * size]
            self.params, self.ema_params, self.opt_state, loss = self._step(
                self.params, self.ema_params, self.opt_state, batch
            )
            self.history.append(float(loss))

    def evaluate(self, dataset: CellDataset) -> dict[str, float]:
        @jax.jit
        def metrics(params, readings, capacity):
            low, median, high = self.model.apply(params, readings).T
            covered = (capacity >= low) & (capacity <= high)
            return {"mae": jnp.abs(median - capacity).mean(), "coverage": covered.mean()}

        result = metrics(self.ema_params, dataset.readings, dataset.capacity)
        return {key: value.item() for key, value in result.items()}
