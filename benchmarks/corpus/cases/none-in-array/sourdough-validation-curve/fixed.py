import jax
import jax.numpy as jnp
import optax


def loss(params, hours, rise):
    return optax.l2_loss(params["rate"] * hours, rise).mean()


class Trainer:
    def __init__(self, validate_every):
        self.tx = optax.sgd(0.1)
        self.validate_every = validate_every
        self.log = []

    def fit(self, params, train, held_out, epochs):
        state = self.tx.init(params)
        for epoch in range(epochs):
            updates, state = self.tx.update(jax.grad(loss)(params, *train), state)
            params = optax.apply_updates(params, updates)
            due = epoch % self.validate_every == 0
            self.log.append({"epoch": epoch, "val": loss(params, *held_out) if due else jnp.nan})
        return params

    def best_epoch(self):
        curve = [row["val"] for row in self.log]
        return int(jnp.nanargmin(jnp.asarray(curve)))


hours = jnp.array([1.0, 2.0, 3.0])
trainer = Trainer(validate_every=2)
params = trainer.fit({"rate": jnp.zeros(())}, (hours, 2 * hours), (hours, 1.7 * hours), epochs=6)

assert trainer.best_epoch() == 2
assert jnp.allclose(params["rate"], 1.954, atol=1e-3)
