import jax
import jax.numpy as jnp
import optax

optimizer = optax.adamw(0.1, weight_decay=0.5)


@jax.jit
def learn(coefficients, state, sold):
    grads = jax.grad(lambda c: jnp.sum((c["base"] - sold) ** 2))(coefficients)
    updates, state = optimizer.update(grads, state)
    return optax.apply_updates(coefficients, updates), state


coefficients = {"base": jnp.array([2.0, 4.0])}
coefficients, _ = learn(coefficients, optimizer.init(coefficients), jnp.array([5.0, 1.0]))

assert jnp.allclose(coefficients["base"], jnp.array([2.0, 3.7]), atol=1e-4)
