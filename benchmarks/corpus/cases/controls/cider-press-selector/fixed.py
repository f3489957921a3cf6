import equinox as eqx
import jax
import jax.numpy as jnp


class Press(eqx.Module):
    efficiency: jax.Array

    def __call__(self, apples):
        return self.efficiency * apples


press = Press(jnp.float32(0.5))
press = eqx.tree_at(lambda p: p.efficiency, press, jnp.float32(0.75))
assert eqx.filter_jit(press)(jnp.float32(8.0)) == 6.0
