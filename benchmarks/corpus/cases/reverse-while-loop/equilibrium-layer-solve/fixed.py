import equinox as eqx
import jax
import jax.numpy as jnp


class Equilibrium(eqx.Module):
    feedback: jax.Array

    def __call__(self, x):
        def update(z):
            return self.feedback * z + x

        return jax.lax.fori_loop(0, 50, lambda _, z: update(z), x)


@eqx.filter_value_and_grad
def total_response(layer, x):
    return layer(x).sum()


value, grads = total_response(Equilibrium(jnp.array(0.5)), jnp.ones(2))
assert jnp.allclose(value, 4.0, atol=1e-3)
assert jnp.allclose(grads.feedback, 8.0, atol=1e-2)
