"""An Equinox step differentiates arccos at a cosine of exactly one."""
import equinox as eqx
import jax
import jax.numpy as jnp
import optax

class Pointer(eqx.Module):
    direction: jax.Array

    def __call__(self, target):
        unit = self.direction / jnp.linalg.norm(self.direction)
        cosine = unit @ target
        return jnp.arccos(cosine)  # culprit

rule = optax.adam(0.01)

@eqx.filter_jit
def function(model, state, targets):
    loss, grads = eqx.filter_value_and_grad(lambda m: jax.vmap(m)(targets).mean())(model)
    steps, state = rule.update(grads, state)
    return loss, eqx.apply_updates(model, steps)

model = Pointer(jnp.array([0.0, 2.0]))
args = (model, rule.init(model), jnp.array([[0.6, 0.8], [0.0, 1.0]]))
