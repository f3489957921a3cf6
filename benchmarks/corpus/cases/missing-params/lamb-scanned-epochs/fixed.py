import jax.numpy as jnp
from jax import grad, lax
from optax import apply_updates, lamb


def train(weights, optimiser, epochs):
    def epoch(carry, _):
        weights, moments = carry
        slope = grad(lambda w: jnp.sum(w**2))(weights)
        change, moments = optimiser.update(slope, moments, weights)
        return (apply_updates(weights, change), moments), None

    (weights, _), _ = lax.scan(epoch, (weights, optimiser.init(weights)), None, length=epochs)
    return weights


weights = train(jnp.ones(3), lamb(learning_rate=0.1), epochs=2)
assert jnp.allclose(weights, 0.81, atol=1e-4)
