"""A side has the lines at which its value takes another name, or is returned."""

import pytest


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("y = jnp.ones(9)\ntest, train = y[:2], y\njnp.ones(7) + train", "test, train = y[:2], y"),
        (
            "def twice(w):\n    return 2 * w\ndef loss(w):\n    return twice(w)\n"
            "jax.grad(loss)(jnp.ones(3))",
            "return twice(w)",
        ),
        ("x = jnp.ones(3)\nerror = jnp.abs(x - 1)\nerror.item()", "error = jnp.abs(x - 1)"),
        ("f = jax.vmap(jnp.sin, in_axes=1)\nf(jnp.ones(3))", "f = jax.vmap(jnp.sin, in_axes=1)"),
    ],
    ids=["renamed", "returned", "not reduced", "in_axes"],
)
def test_the_line_is_on_the_side(program, line, run, failing):
    shown = failing(run(program)).report.splitlines()
    assert line in [each.partition("|")[2].strip() for each in shown]


def test_a_format_is_not_taken_for_an_operand(run):
    assert (
        run("def scores():\n    return 1, jnp.ones(2)\n'%f %f' % scores()").cause != "string-leaf"
    )
