import dataclasses
import jax
import jax.numpy as jnp
import optax


@dataclasses.dataclass(frozen=True)
class Settings:
    rate: float


@jax.jit
def step(w, rate):
    tx = optax.sgd(rate)
    updates, _ = tx.update(jax.grad(jnp.sum)(w), tx.init(w), w)
    return optax.apply_updates(w, updates)


settings, w = Settings(rate=1.0), jnp.zeros(2)
for _ in range(3):
    w = step(w, settings.rate)
    settings.rate = settings.rate / 2
assert w.tolist() == [-1.75, -1.75]
