import jax
import jax.numpy as jnp

@jax.jit
def fit_scaler(column):
    low, high = column.min(), column.max()

    def rescale(value):
        return (value - low) / (high - low)

    return rescale

scaler = fit_scaler(jnp.array([2.0, 4.0, 10.0]))
assert jnp.allclose(scaler(6.0), 0.5)
