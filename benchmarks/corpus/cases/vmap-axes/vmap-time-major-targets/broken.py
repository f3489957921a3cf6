import equinox as eqx
import jax
import jax.numpy as jnp


class Persistence(eqx.Module):
    gain: jax.Array

    def __call__(self, series):
        return self.gain * series


def per_station_error(model, inputs, targets):
    def one(series, target):
        return jnp.mean(jnp.abs(model(series) - target))

    return jax.vmap(one)(inputs, targets)


inputs = jnp.array([[1.0, 2.0, 3.0], [0.0, 1.0, 0.0]])  # station, hour
targets = jnp.array([[2.0, 3.0], [4.0, 2.0], [6.0, 0.0]])  # hour, station
errors = per_station_error(Persistence(jnp.array(2.0)), inputs, targets)
assert errors.tolist() == [0.0, 1.0]
