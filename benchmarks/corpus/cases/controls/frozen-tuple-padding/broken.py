import jax
import jax.numpy as jnp


def pad_time_axis(x, amount):
    widths = ((0, 0),) * x.ndim
    widths[-1] = (amount, 0)
    return jnp.pad(x, widths)


@jax.jit
def causal_difference(x):
    padded = pad_time_axis(x, 1)
    return padded[..., 1:] - padded[..., :-1]


steps = causal_difference(jnp.array([[1.0, 3.0, 6.0]]))
assert steps.tolist() == [[1.0, 2.0, 3.0]]
