import jax
import jax.numpy as jnp


def absorb(moments, levels):
    return {"total": moments["total"] + levels, "squares": moments["squares"] + levels**2}


absorb = jax.jit(absorb, donate_argnames="moments")
nothing = jnp.zeros(2)
moments = {"total": nothing, "squares": jnp.zeros(2)}
for levels in ([1.0, 2.0], [3.0, 1.0]):
    moments = absorb(moments, jnp.array(levels))

assert moments["total"].tolist() == [4.0, 3.0] and moments["squares"].tolist() == [10.0, 5.0]
