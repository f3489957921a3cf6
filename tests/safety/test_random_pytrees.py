"""One fault at a random path of a random pytree, under a random transformation."""

import collections
import dataclasses
import decimal

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxexplain import check, diagnose, explain

Pair = collections.namedtuple("Pair", "left right")


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Record:
    first: object
    second: object


class Plain:
    pass


class Child(dict):
    pass


class Stop(Exception):
    pass


def stop(tree):
    raise Stop


FAULTS = {
    "string-leaf": "text",
    "callable-leaf": len,
    "object-dtype": np.array([1.0, 2.0], dtype=object),
    "unsupported-dtype": decimal.Decimal(1),
    "lazy-iterable": iter([]),
    "unregistered-class": Plain(),
    "unregistered-subclass": Child(),
}
TRANSFORMATIONS = {
    "jit": lambda tree: jax.jit(stop)(tree),
    "jit by keyword": lambda tree: jax.jit(stop)(tree=tree),
    "grad": lambda tree: jax.grad(stop)(tree),
    "jit of grad": lambda tree: jax.jit(jax.grad(stop))(tree),
    "checkpoint": lambda tree: jax.checkpoint(stop)(tree),
    "eval_shape": lambda tree: jax.eval_shape(stop, tree),
    "scan": lambda tree: jax.lax.scan(lambda tree, _: stop(tree), tree, length=1),
    "while_loop": lambda tree: jax.lax.while_loop(stop, stop, tree),
    "cond": lambda tree: jax.lax.cond(True, stop, stop, tree),
}

trees = st.recursive(
    st.builds(lambda: np.ones(2, np.float32)),
    lambda inner: st.one_of(
        st.lists(inner, min_size=1, max_size=3),
        st.tuples(inner, st.none()),
        st.dictionaries(st.text("ab '", max_size=3), inner, min_size=1, max_size=3),
        st.builds(Pair, inner, inner),
        st.builds(Record, inner, inner),
    ),
    max_leaves=8,
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)


def failure(transformation, tree):
    with pytest.raises(Exception) as caught, explain():
        TRANSFORMATIONS[transformation](tree)
    return caught.value


@seeded
@given(trees, st.sampled_from(list(FAULTS)), st.sampled_from(list(TRANSFORMATIONS)), st.data())
def test_the_report_names_exactly_the_planted_path(tree, cause, transformation, data):
    pairs, structure = jax.tree_util.tree_flatten_with_path(tree)
    index = data.draw(st.integers(0, len(pairs) - 1))
    leaves = [FAULTS[cause] if i == index else leaf for i, (_, leaf) in enumerate(pairs)]
    found = diagnose(failure(transformation, structure.unflatten(leaves)))
    assert found.cause == cause
    assert [c.path for c in found.culprits] == ["tree" + jax.tree_util.keystr(pairs[index][0])]


@seeded
@given(trees, st.sampled_from(list(TRANSFORMATIONS)))
def test_with_no_fault_there_is_no_report(tree, transformation):
    error = failure(transformation, tree)
    assert type(error) is Stop
    assert diagnose(error) is None
    assert check(tree) == []
