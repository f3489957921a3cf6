import jax.numpy as jnp
from jax.lax import fori_loop


def present_value(cashflows, rate):
    discount = 1 / (1 + rate)

    def accumulate(total, i):
        return total + cashflows[i] * discount**i

    return fori_loop(0, len(cashflows), accumulate, 0.0)


bond = jnp.array([-10.0, 8.0, 32.0])
values = [float(present_value(bond, rate)) for rate in (0.0, 1.0)]
assert values == [30.0, 2.0]
