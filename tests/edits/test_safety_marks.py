"""Where the obvious patch may be wrong, it is not offered, or is made elsewhere."""

import pytest

NOT_OFFERED = {
    "a list that was joined": """
        position = [0.0]
        for leg in ([1.0], [2.0]):
            position = position + leg
        jnp.square(position)
    """,
    "a list that was repeated": """
        doses, count = [1.0, 2.0], 2
        total = count * doses
        jnp.log(total)
    """,
    "a store that only the caller was to see": """
        def cap(levels):
            excess = levels[0] - 1
            levels[0] = 1
            return excess
        cap(jnp.ones(2))
    """,
    "either of two axes": """
        a, b = jnp.ones((2, 3)), jnp.ones((3, 2))
        jax.vmap(lambda first, second: first + second)(a, b)
    """,
}


@pytest.mark.parametrize("name", NOT_OFFERED)
def test_it_gets_advice_only(name, run):
    assert run(NOT_OFFERED[name]).fix.diff is None


def test_an_array_that_is_filled_later_is_converted_after_that(run):
    outcome = run("""
        rows = np.empty(2, dtype=object)
        for i in range(2):
            rows[i] = np.ones(3)
        total = jax.jit(jnp.sum)(rows)
        assert total == 6
    """)
    assert "(np.stack(rows))" in outcome.repaired()
