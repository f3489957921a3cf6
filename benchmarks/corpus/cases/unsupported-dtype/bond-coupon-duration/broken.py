from decimal import Decimal

import jax
import jax.numpy as jnp
import pydantic


class Bond(pydantic.BaseModel):
    face: float
    coupon: Decimal


def price(rate, terms):
    discount = (1.0 + rate) ** -jnp.arange(1.0, 3.0)
    return terms["face"] * (terms["coupon"] * discount.sum() + discount[-1])


bond = Bond.model_validate({"face": "100", "coupon": "0.05"})
sensitivity = jax.jit(jax.grad(price))(0.0, bond.model_dump())
assert jnp.isclose(sensitivity, -215.0)
