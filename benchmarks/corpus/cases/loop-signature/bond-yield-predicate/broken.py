import jax
import jax.numpy as jnp
from jax import lax


def price(rate, coupon, years=5):
    discounts = (1.0 + rate[:, None]) ** -jnp.arange(1.0, years + 1)
    return coupon * discounts.sum(axis=1) + 100.0 * discounts[:, -1]


def newton(residual, guess, *, tolerance):
    def unsettled(rate):
        return jnp.abs(residual(rate)) > tolerance

    def improve(rate):
        value, slope = jax.jvp(residual, (rate,), (jnp.ones_like(rate),))
        return rate - value / slope

    return lax.while_loop(unsettled, improve, guess)


@jax.jit
def yields(quotes, coupon):
    return newton(lambda rate: price(rate, coupon) - quotes, jnp.zeros_like(quotes), tolerance=1e-3)


coupon = jnp.array([3.0, 6.0])
monday = yields(jnp.array([95.0, 104.0]), coupon)
friday = yields(jnp.array([92.0, 101.0]), coupon)

assert jnp.allclose(monday, jnp.array([0.0413, 0.0507]), atol=1e-3)
assert jnp.allclose(friday, jnp.array([0.0484, 0.0576]), atol=1e-3)
