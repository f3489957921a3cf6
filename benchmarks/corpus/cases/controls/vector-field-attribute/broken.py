import diffrax
import equinox as eqx
import jax.numpy as jnp


class Clearance(eqx.Module):
    half_life: float

    def __call__(self, t, amount, args):
        return -jnp.log(2.0) / self.halflife * amount


def remaining(dose, hours):
    term = diffrax.ODETerm(Clearance(half_life=2.0))
    return diffrax.diffeqsolve(term, diffrax.Heun(), 0.0, hours, 0.02, dose).ys[0]


left = remaining(jnp.array(8.0), 4.0)
assert jnp.allclose(left, 2.0, atol=1e-2)
