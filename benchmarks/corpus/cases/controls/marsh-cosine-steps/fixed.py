import jax
import jax.numpy as jnp
import optax

SAMPLES, BATCH = 64, 8
schedule = optax.cosine_decay_schedule(0.5, decay_steps=SAMPLES // BATCH)
optimiser = optax.sgd(schedule)

params = {"level": jnp.float32(2.0)}
state = optimiser.init(params)
grads = jax.grad(lambda p: p["level"] ** 2)(params)
updates, state = optimiser.update(grads, state, params)
assert optax.apply_updates(params, updates)["level"] == 0.0
