import jax
import jax.numpy as jnp
import optax


class Stepper:
    def __init__(self, initial):
        self.tx = optax.chain(optax.add_decayed_weights(0.5), optax.sgd(0.5))
        self.state = self.tx.init(initial)

    def direction(self, grads):
        updates, self.state = self.tx.update(grads, self.state)
        return updates


def fit(weights, steps):
    stepper = Stepper(weights)
    for _ in range(steps):
        grads = jax.grad(jnp.sum)(weights)
        weights = weights + stepper.direction(grads)
    return weights


params = jnp.array([6.0, 14.0])
fitted = fit(params, steps=2)
assert fitted.tolist() == [2.5, 7.0]
