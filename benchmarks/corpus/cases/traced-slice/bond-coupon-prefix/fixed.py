import jax
import jax.numpy as jnp


def annuity(discounts, maturity):
    return jnp.where(jnp.arange(discounts.size) < maturity, discounts, 0.0).sum()


def price_book(discounts, book):
    def price(bond):
        coupons = bond["coupon"] * annuity(discounts, bond["maturity"])
        return coupons + 100.0 * discounts[bond["maturity"] - 1]

    return jax.vmap(price)(book)


book = {"coupon": jnp.array([5.0, 10.0]), "maturity": jnp.array([1, 3])}
prices = price_book(jnp.array([0.9, 0.8, 0.7]), book)
assert jnp.allclose(prices, jnp.array([94.5, 94.0]))
