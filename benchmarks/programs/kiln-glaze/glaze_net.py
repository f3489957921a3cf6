import jax.numpy as jnp
from flax import nnx


class ScheduleEncoder(nnx.Module):
    """Summarises the (temperature, oxygen) log of one firing."""

    def __init__(self, features: int, *, rngs: nnx.Rngs):
        self.proj = nnx.Linear(2, features, rngs=rngs)

    def __call__(self, schedule):
        h = nnx.tanh(self.proj(schedule))
        heat = nnx.softmax(3.0 * schedule[..., 0], axis=1)
        return jnp.sum(h * heat[..., None], axis=1)


class GlazeNet(nnx.Module):
    def __init__(self, num_oxides: int, width: int, *, rngs: nnx.Rngs):
        self.kiln = ScheduleEncoder(5, rngs=rngs)
        self.mix = nnx.Linear(num_oxides + 5, width, use_bias=False, rngs=rngs)
        self.norm = nnx.BatchNorm(width, momentum=0.7, rngs=rngs)
        self.head = nnx.Linear(width, 4, rngs=rngs)

    def __call__(self, recipe, schedule):
        log_recipe = jnp.log(recipe + 1e-3)
        centred = log_recipe - log_recipe.mean(axis=-1, keepdims=True)
        x = jnp.concatenate([centred, self.kiln(schedule)], axis=-1)
        x = nnx.silu(self.norm(self.mix(x)))
        out = self.head(x)
        return out[:, :3], out[:, 3]
