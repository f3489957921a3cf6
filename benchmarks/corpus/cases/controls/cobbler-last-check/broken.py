import equinox as eqx
import jax
import jax.numpy as jnp


class Last(eqx.Module):
    stretch: jax.Array
    size: int = eqx.field(static=True)

    def __check_init__(self):
        if self.size <= 0:
            raise TypeError(f"static field size is not a valid type of last: {self.size}")

    def __call__(self, width):
        return self.size + self.stretch * width


last = Last(jnp.float32(0.5), -40)
assert eqx.filter_jit(last)(jnp.float32(4.0)) == 42.0
