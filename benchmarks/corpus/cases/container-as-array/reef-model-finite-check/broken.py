import equinox as eqx
import jax
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree


class Growth(eqx.Module):
    rate: jax.Array
    ceiling: jax.Array

    def __call__(self, years):
        return self.ceiling * (1 - jnp.exp(-self.rate * years))


def healthy(grads):
    return jnp.isfinite(grads).all()


@eqx.filter_jit
def guarded_step(model, years, cover):
    grads = eqx.filter_grad(lambda m: jnp.mean((m(years) - cover) ** 2))(model)
    keep = healthy(grads)
    return jax.tree.map(lambda p, g: jnp.where(keep, p - 0.1 * g, p), model, grads)


model = Growth(rate=jnp.array(0.5), ceiling=jnp.array(1.0))
years = jnp.array([1.0, 3.0])
for cover in ([0.5, 0.9], [jnp.nan, 0.8], [0.6, 1.0]):
    model = guarded_step(model, years, jnp.array(cover))
fitted, _ = ravel_pytree(model)

assert jnp.allclose(fitted, jnp.array([0.5395, 1.0374]), atol=1e-3)
