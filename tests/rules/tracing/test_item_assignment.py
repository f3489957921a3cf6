import pytest
from inline_snapshot import snapshot


def test_every_store_in_the_function_is_rewritten(run):
    outcome = run("""
        def matrix(n):
            a = jnp.zeros((n, n))
            for i in range(n):
                a[i][i] = 1
                a[i, 0] -= 2  # the first column
            return a
        assert matrix(2).tolist() == [[-1, 0], [-2, 1]]
    """)
    assert outcome.report == snapshot("""\
jaxexplain [item-assignment]: `a` is a JAX array, which cannot be changed in
  place, so `a[i][i]` cannot be assigned to.
 --> main.py:8
  |
8 |         a[i][i] = 1
  |         ^^^^^^^
   a is float32[2,2], from `jnp.zeros((n, n))` (main.py:6)

fix: build a changed copy, and bind it to the same name. Under `jit` nothing is
  copied. (check it)
  -         a[i][i] = 1
  -         a[i, 0] -= 2  # the first column
  +         a = a.at[i, i].set(1)
  +         a = a.at[i, 0].add(-2)  # the first column
  check that no index is out of range, which JAX ignores, and that nothing else
    holds the array: it keeps the old values; and that no index repeats: JAX
    applies the update for each, and NumPy once.
more: jaxexplain show item-assignment\
""")
    assert outcome.patched().error is None


@pytest.mark.parametrize(
    ("store", "expected"),
    [("x[x > 1] *= 2", [1, 4]), ("x[0], x[1] = x[1], x[0]", [2, 1]), ("x.at[0] = 5", [5, 2])],
)
def test_masks_swaps_and_at_work_under_jit(run, store, expected):
    outcome = run(f"""
        @jax.jit
        def change(x):
            {store}
            return x
        assert change(jnp.array([1, 2])).tolist() == {expected}
    """)
    assert outcome.patched().error is None


def test_an_immutable_record_is_rebuilt(run):
    outcome = run("""
        from typing import NamedTuple
        class Board(NamedTuple):
            cells: jax.Array
        def mark(board):
            board.cells[0] = 1
            return board
        assert mark(Board(jnp.zeros(2))).cells[0] == 1
    """)
    assert "board._replace(cells=board.cells.at[0].set(1))" in outcome.repaired()


def test_a_change_that_the_caller_would_miss_gets_no_patch(run):
    outcome = run("""
        def clear(row):
            row[0] = 0
        clear(jnp.ones(2))
    """)
    assert "caller" in outcome.fix.summary
    assert outcome.fix.diff is None


def test_a_view_of_a_jax_array_is_copied(run):
    outcome = run("""
        ones = jnp.ones(2)
        view = np.asarray(ones)
        view[0] = 0
    """)
    assert "np.array(ones)" in outcome.repaired()


def test_a_store_into_a_tuple_is_not_blamed(run):
    assert run("pair = (1, 2)\npair[0] = jnp.ones(2)").diagnosis is None
