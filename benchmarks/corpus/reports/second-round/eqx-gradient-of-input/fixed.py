import equinox as eqx
import jax
import jax.numpy as jnp
import optax

probe = eqx.nn.Linear(3, 1, key=jax.random.key(0))
adam = optax.adam(0.05)
moments = adam.init(probe)

def cost(sample, probe):
    return jnp.sum((probe(sample) - 5.0) ** 2)

sample = jnp.ones(3)
grads = jax.grad(cost, argnums=1)(sample, probe)
steps, moments = adam.update(grads, moments)
assert cost(sample, eqx.apply_updates(probe, steps)) < cost(sample, probe)
