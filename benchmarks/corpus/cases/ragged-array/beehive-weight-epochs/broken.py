import equinox as eqx
import jax
import jax.numpy as jnp


def minibatches(days, weights, size):
    for start in range(0, len(days), size):
        yield days[start : start + size], weights[start : start + size]


class Trend(eqx.Module):
    slope: jax.Array
    offset: jax.Array

    def __call__(self, day):
        return self.slope * day + self.offset


@eqx.filter_jit
def errors(model, days, weights):
    return jax.vmap(model)(days) - weights


def evaluate(model, days, weights, *, batch_size):
    residuals = []
    for batch in minibatches(days, weights, batch_size):
        residuals.append(errors(model, *batch))
    return jnp.sqrt(jnp.mean(jnp.array(residuals) ** 2))


model = Trend(jnp.array(0.5), jnp.array(30.0))
days = jnp.arange(8.0)
weights = 30.0 + 0.6 * days
spring = evaluate(model, days[:6], weights[:6], batch_size=3)
season = evaluate(model, days, weights, batch_size=3)

assert jnp.allclose(spring, 0.3028, atol=1e-3)
assert jnp.allclose(season, 0.4183, atol=1e-3)
