import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax


class Equilibrium(eqx.Module):
    feedback: jax.Array

    def __call__(self, heat):
        def update(pressure):
            return jnp.tanh(self.feedback * pressure + heat)

        return lax.fori_loop(0, 40, lambda _, p: update(p), 0.0)


def loss(model, heat, observed):
    return jnp.mean((jax.vmap(model)(heat) - observed) ** 2)


@eqx.filter_jit
def step(model, heat, observed):
    grads = eqx.filter_grad(loss)(model, heat, observed)
    return eqx.apply_updates(model, jax.tree.map(jnp.negative, grads))


model = Equilibrium(feedback=jnp.array(0.2))
heat, observed = jnp.array([0.2, 0.6]), jnp.array([0.35, 0.75])
before = loss(model, heat, observed)
for _ in range(4):
    model = step(model, heat, observed)

assert jnp.allclose(before, 0.0142, atol=1e-3)
assert jnp.allclose(model.feedback, 0.4368, atol=1e-3)
