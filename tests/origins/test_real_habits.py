"""What real programs do all the time is no sign of a slip, and does not stop the search for one."""

import pytest

SWAPPED = """
def project(rows, weights):
    return rows @ weights
def evaluate(rows, weights):
    return project(weights, rows)
rows, weights = jnp.ones((5, 3)), jnp.ones((3, 2))
"""


@pytest.mark.parametrize(
    "loop",
    [
        "for step in range(200):\n    rows = rows + 0\n",
        "for step, _ in enumerate(np.ones(200)):\n    rows = rows + 0\n",
        "step = 0\nwhile True:\n    step += 1\n",
    ],
)
def test_a_line_that_only_a_late_round_gets_to(loop, run):
    late = "    if step == 99:\n        pair = weights, rows\n        project(*pair)\n"
    assert run(SWAPPED + loop + late).origin == "pair = weights, rows"


def test_a_long_way_to_the_failure_leaves_the_trials_their_steps(run):
    outcome = run(SWAPPED + "rows = jnp.tanh(rows) * 2\n" * 200 + "evaluate(rows, weights)")
    assert "project(rows, weights)\nrows" in outcome.repaired()


def test_a_parameter_stored_under_its_own_name_is_not_suspect(run):
    outcome = run("""
        import equinox as eqx
        class Net(eqx.Module):
            activation: object
            def __init__(self, activation):
                self.activation = activation
        sum(leaf.size for leaf in jax.tree.leaves(Net(jax.nn.relu)))
        """)
    assert outcome.cause and outcome.origin != "self.activation = activation"


def test_self_attention_is_not_a_variable_given_twice(run):
    outcome = run("""
        import io, haiku as hk
        def forward(h, targets, mask):
            h = hk.MultiHeadAttention(2, 3, 1.0)(h, h, h, mask=mask)
            return h * targets
        targets = np.loadtxt(io.StringIO("1 2 3 4 5 6 7"))
        hk.transform(forward).init(jax.random.key(0), jnp.ones((4, 6)), targets, np.ones((1, 4, 4)))
    """)
    assert outcome.cause == "shape-mismatch" and "MultiHead" not in (outcome.origin or "")


def test_an_unused_type_or_size_is_not_held_against_a_line(run):
    outcome = run("""
        from typing import Dict
        def embed(table, tokens):
            batch, length = tokens.shape
            return jnp.take(table, tokens, axis=0) / length
        embed(jnp.ones((9, 4)), jnp.ones((2, 3)))
    """)
    assert outcome.cause and "never used" not in outcome.report


def test_a_private_method_is_followed(run):
    outcome = run("""
        class Loader:
            def __draw(self, rows, weights):
                return rows @ weights
            def batch(self, rows, weights):
                return self.__draw(weights, rows)
        Loader().batch(jnp.ones((5, 3)), jnp.ones((3, 2)))
    """)
    assert "self.__draw(rows, weights)" in outcome.repaired()


def test_an_equinox_convolution_is_told_of_the_input_that_it_was_given(run):
    outcome = run("""
        import equinox as eqx
        eqx.nn.Conv1d(4, 2, 3, key=jax.random.key(0))(jnp.ones((5, 9)))
    """)
    assert "has shape (5, 9)" in outcome.report and "set `in_channels` to 5" in outcome.report


def test_a_layer_given_for_an_array_has_the_users_name_and_no_field_to_take(run):
    outcome = run("""
        import haiku as hk
        def forward(x):
            block = hk.Linear(3)
            return hk.LayerNorm(-1, True, True)(block)
        hk.transform(forward).init(jax.random.key(0), jnp.ones(3))
    """)
    assert outcome.paths == ["block"] and "pass the field" not in outcome.report


def test_an_optimiser_state_made_for_an_array_is_named_by_its_path(run):
    outcome = run("""
        import optax
        def step(grads, state):
            return optax.adam(0.1).update(grads, state)
        step({"w": jnp.ones(2)}, optax.adam(0.1).init(jnp.ones(2)))
    """)
    assert "state[0].mu" in outcome.paths


def test_a_size_that_served_the_earlier_batches_is_not_blamed_for_the_last(run):
    outcome = run("""
        SIZE = 4
        @jax.jit
        def total(rows):
            return rows.reshape(SIZE, 6).sum(1)
        data = np.ones((10, 2, 3))
        for start in range(0, len(data), SIZE):
            total(data[start : start + SIZE])
        """)
    assert "rows.reshape(-1, 6)" in outcome.repaired()


def test_the_second_key_of_a_split_gets_the_name_that_nothing_defines(run):
    outcome = run("""
        def init(key):
            first = jax.random.split(key)
            return jax.random.normal(first, (2,)), jax.random.normal(second, (3,))
        init(jax.random.key(0))
    """)
    assert "first, second = jax.random.split(key)" in outcome.repaired()


def test_one_output_is_not_patched_in_where_the_caller_unpacks_three(run):
    outcome = run("last, (p, q, r) = jax.lax.scan(lambda c, x: c + x, 0.0, jnp.ones(3))")
    assert "3 outputs" in outcome.fix.summary and not outcome.fix.diff


@pytest.mark.parametrize("call", ["max(a, b)", "min([a, b])", "sum([a, b])"])
def test_a_builtin_is_not_given_the_options_of_its_namesake(run, call):
    outcome = run(f"a, b = jnp.ones(3), jnp.ones(5)\nresult = {call}")
    assert outcome.cause == "shape-mismatch"
    assert "keepdims" not in outcome.report and "axis=" not in outcome.report


def test_a_dot_product_that_is_written_out_is_not_made_a_matrix_product(run):
    outcome = run("""
        queries, items = jnp.ones((8, 4)), jnp.ones((4, 6))
        scores = jnp.sum(queries * items, axis=-1)
    """)
    assert outcome.cause == "shape-mismatch" and "@" not in outcome.report
