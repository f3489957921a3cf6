import equinox as eqx
import jax
import optax

first, second = jax.random.split(jax.random.key(0))
critic = eqx.nn.Sequential([
    eqx.nn.Linear(3, 5, key=first),
    eqx.nn.Lambda(jax.nn.relu),
    eqx.nn.Linear(5, 1, key=second),
])
moments = optax.adam(0.01).init(eqx.filter(critic, eqx.is_array))
assert moments[0].mu.layers[0].weight.shape == (5, 3)
