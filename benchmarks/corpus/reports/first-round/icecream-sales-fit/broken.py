import jax
import jax.numpy as jnp
import optax


def error(heat, sold, params):
    return jnp.mean((params["slope"] * heat + params["base"] - sold) ** 2)


heat = jnp.array([1.0, 2.0, 3.0])
sold = jnp.array([5.0, 7.0, 9.0])
params = {"slope": jnp.array(0.0), "base": jnp.array(0.0)}
optimizer = optax.adam(0.1)
state = optimizer.init(params)
grads = jax.grad(error)(heat, sold, params)
updates, state = optimizer.update(grads, state)
params = optax.apply_updates(params, updates)
assert jnp.allclose(params["slope"], 0.1, atol=1e-4)
