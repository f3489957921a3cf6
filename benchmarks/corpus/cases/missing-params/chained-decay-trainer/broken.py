import jax
import jax.numpy as jnp
import optax


class Trainer:
    def __init__(self, params, decay):
        self.params = params
        self.tx = optax.chain(optax.clip(1.0), optax.add_decayed_weights(decay), optax.scale(-0.5))
        self.state = self.tx.init(params)

    def step(self, loss):
        grads = jax.grad(loss)(self.params)
        updates, self.state = self.tx.update(grads, self.state)
        self.params = optax.apply_updates(self.params, updates)


trainer = Trainer({"w": jnp.full(2, 2.0)}, decay=0.5)
trainer.step(lambda p: jnp.sum(p["w"] ** 2))
assert jnp.allclose(trainer.params["w"], 1.0)
