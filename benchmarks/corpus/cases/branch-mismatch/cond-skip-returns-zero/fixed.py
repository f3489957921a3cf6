import jax
import jax.numpy as jnp
import optax


@jax.jit
def guarded_update(params, grads):
    def apply():
        return optax.apply_updates(params, -0.5 * grads)

    def skip():
        return params

    return jax.lax.cond(jnp.isfinite(grads).all(), apply, skip)


params = jnp.array([3.0, 5.0])
for grads in ([2.0, 2.0], [jnp.nan, 1.0], [0.0, 4.0]):
    params = guarded_update(params, jnp.array(grads))
assert params.tolist() == [2.0, 2.0]
