from jax import lax
import jax.numpy as jnp


def degree_days(temperatures, base):
    warmth = jnp.maximum(temperatures - base, 0.0)

    def one_day(stage, day):
        so_far = warmth[: day + 1].sum()
        stage = jnp.maximum(stage, so_far // 5)
        return stage, so_far

    return lax.scan(one_day, 0.0, jnp.arange(len(temperatures)))


stage, totals = degree_days(jnp.array([12.0, 9.0, 15.0, 14.0]), 10.0)
assert jnp.allclose(totals, jnp.array([2.0, 2.0, 7.0, 11.0]))
assert stage == 2
