import jax
import jax.numpy as jnp


def simulate(doses, retention):
    def decay(amount, dose):
        amount = amount * retention + dose
        return amount

    return jax.lax.scan(decay, 0.0, doses)


def exposure(doses, retention):
    trough, curve = simulate(doses, retention)
    return {"trough": trough, "auc": curve.sum()}


result = exposure(jnp.array([8.0, 0.0, 4.0]), 0.5)
assert result["trough"] == 6.0
assert result["auc"] == 18.0
