import jax
import jax.numpy as jnp
import optax


def build_optimiser(rate, decay=0.0):
    stages = [optax.clip_by_global_norm(5.0)]
    if decay:
        stages.append(optax.add_decayed_weights(decay))
    return optax.chain(*stages, optax.sgd(rate))


class Trainer:
    def __init__(self, **options):
        self.params = {"thaw": jnp.ones(2)}
        self.tx = build_optimiser(**options)
        self.state = self.tx.init(self.params)

    def fit(self, weather, sap, epochs):
        for _ in range(epochs):
            grads = jax.grad(lambda p: jnp.mean((weather @ p["thaw"] - sap) ** 2))(self.params)
            updates, self.state = self.tx.update(grads, self.state, self.params)
            self.params = optax.apply_updates(self.params, updates)
        return self.params["thaw"]


weather, sap = jnp.eye(2), jnp.array([3.0, 0.5])
plain = Trainer(rate=0.2).fit(weather, sap, epochs=4)
shrunk = Trainer(rate=0.2, decay=0.3).fit(weather, sap, epochs=4)

assert jnp.allclose(plain, jnp.array([2.1808, 0.7048]), atol=1e-3)
assert jnp.allclose(shrunk, jnp.array([1.9156, 0.5691]), atol=1e-3)
