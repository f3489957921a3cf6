import jax
import jax.numpy as jnp


def normalise(weights):
    total = weights.sum(axis=-1, keepdims=True)
    return weights / total, jnp.log(total)


def log_evidence(prior, likelihoods):
    def update(carry, likelihood):
        belief, evidence = carry
        belief, gain = normalise(belief * likelihood)
        return (belief, evidence + gain), None

    (_, evidence), _ = jax.lax.scan(update, (prior, 0.0), likelihoods)
    return evidence


likelihoods = jnp.array([[0.5, 1.0], [0.5, 0.75]])
value, slope = jax.value_and_grad(log_evidence)(jnp.array([0.5, 0.5]), likelihoods)
assert jnp.isclose(value, jnp.log(0.5))
assert jnp.allclose(slope, jnp.array([0.5, 1.5]))
