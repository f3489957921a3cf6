import jax
import jax.numpy as jnp


def sum_years(term, discount):
    def add_year(state):
        year, total = state
        return year + 1, total + term(year)

    return jax.lax.while_loop(lambda s: discount ** s[0] > 1e-7, add_year, (1.0, 0.0))[1]


@jax.custom_jvp
def perpetuity(discount):
    return sum_years(lambda year: discount**year, discount)


@perpetuity.defjvp
def perpetuity_jvp(primals, tangents):
    (discount,), (nudge,) = primals, tangents
    change = sum_years(lambda year: year * discount ** (year - 1), discount) * nudge
    return perpetuity(discount), change


value, sensitivity = jax.value_and_grad(perpetuity)(jnp.array(0.5))

assert abs(float(value) - 1.0) < 1e-4
assert abs(float(sensitivity) - 4.0) < 1e-3
