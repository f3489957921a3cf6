"""A rule shows an integer or a string only if the error or the source does, or it is a size."""

import pytest

SECRET = str(876543218 + 1)  # this file is on the stack too, so it must not spell it
# `number` and `text` hold it, and the source does not.
READ = f"""
text = bytes.fromhex("{SECRET.encode().hex()}").decode()
number = int(text)
x = jnp.ones((3, 4))
def hidden(function, *args):
    try:
        return function(*args)
    except Exception as error:
        error.args = (str(error).replace(text, "N"),)
        raise
"""
PROGRAMS = {
    "an axis": ("shape-mismatch", "hidden(lambda: jnp.cumsum(x, number))"),
    "a count of parts": ("shape-mismatch", "hidden(lambda: jnp.split(x, number))"),
    "a mapped axis": ("vmap-axes", "hidden(lambda: jax.vmap(jnp.sin, number)(x))"),
    "one of too many": ("vmap-axes", "hidden(lambda: jax.vmap(jnp.sin, (number, None))(x))"),
    "an axis by name": ("vmap-axes", 'hidden(lambda: jax.vmap(lambda a: a, {"a": number})(x))'),
    "an axis of the result": ("vmap-axes", "hidden(lambda: jax.vmap(jnp.sin, 0, number)(x))"),
    "the name of an axis": (
        "missing-transformation",
        'jax.vmap(lambda row: jax.lax.psum(row, "rows"), axis_name=text)(x)',
    ),
    "a static name": (
        "call-contract",
        "hidden(lambda: jax.jit(lambda a: a, static_argnames=text))",
    ),
    "an index": ("bad-index", "x[0, 0, number]"),
    "a seed": ("prng-key", "hidden(lambda: jax.random.normal(number))"),
    "a static value": ("traced-shape", "hidden(lambda: jax.jit(lambda n: jnp.ones(n))(number))"),
    "too large an integer": ("unsupported-dtype", "hidden(lambda: jax.jit(abs)(number * 1000))"),
    "a string": ("string-leaf", "hidden(lambda: jax.jit(abs)(text))"),
}


def said_by_the_rule(outcome):
    found = outcome.diagnosis
    fixes = [text for fix in found.fixes for text in (fix.summary, fix.code, fix.diff)]
    return " ".join(map(str, [found.message, *found.culprits, *fixes, *found.notes]))


@pytest.mark.parametrize("name", PROGRAMS)
def test_what_was_read_from_data_is_not_shown(name, run):
    cause, program = PROGRAMS[name]
    outcome = run(READ + program)
    assert outcome.cause == cause and SECRET not in str(outcome.error)
    assert SECRET not in said_by_the_rule(outcome).replace(",", "")


def test_what_is_written_in_the_source_is_shown(run):
    outcome = run(READ + "axis = -7\nhidden(lambda: jax.vmap(jnp.sin, (axis, None))(x))")
    assert "is (-7, None)" in said_by_the_rule(outcome)


def test_what_the_error_shows_is_shown(run):
    outcome = run(READ + "jax.vmap(jnp.sin, number)(x)")
    assert SECRET in str(outcome.error) and f"axis {SECRET}" in outcome.diagnosis.message


def test_a_solver_keeps_its_times_and_its_limit_to_itself(run):
    solve = """
import diffrax
term = diffrax.ODETerm(lambda t, y, args: 0 * y)
diffrax.diffeqsolve(term, diffrax.Euler(), 0, number, 1, 1.0, max_steps=number % 1000)
"""
    outcome = run(READ + solve)
    assert outcome.cause == "solver-contract" and "219" not in said_by_the_rule(outcome)
