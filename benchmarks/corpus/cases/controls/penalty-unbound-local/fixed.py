import jax
import jax.numpy as jnp


def make_loss(ridge=None):
    def loss(w, x):
        penalty = 0.0
        if ridge is not None:
            penalty = ridge * jnp.sum(w**2)
        return jnp.sum(w * x) + penalty

    return loss


w, x = jnp.ones(2), jnp.array([1.0, 2.0])
shrunk = jax.grad(make_loss(ridge=0.5))(w, x)
plain = jax.grad(make_loss())(w, x)
assert shrunk.tolist() == [2.0, 3.0]
assert plain.tolist() == [1.0, 2.0]
