import collections
import dataclasses

import equinox as eqx
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx, struct
from flax.training.train_state import TrainState

from jaxexplain import check

X = jnp.ones(3)


def pair_class(unflatten):
    class Pair:
        def __init__(self, first, second, name="unnamed"):
            self.first, self.second, self.name = first, second, name

    jax.tree_util.register_pytree_node(
        Pair, lambda pair: ([pair.first, pair.second], None), lambda _, c: unflatten(Pair, c)
    )
    return Pair


def causes(tree):
    return [diagnosis.cause for diagnosis in check(tree)]


def test_each_cause_is_reported_once_under_the_callers_name():
    batch = {"x": X, "ids": ["a", "b"], "raw": np.array([1, 2], dtype=object)}
    found = {diagnosis.cause: diagnosis.culprits[0].path for diagnosis in check(batch)}
    assert found == {"object-dtype": "batch['raw']", "string-leaf": "batch['ids'][0]"}


def test_an_unregistered_class():
    @dataclasses.dataclass
    class Plain:
        weights: jax.Array

    assert causes([Plain(X)]) == ["unregistered-class"]


def test_swapped_fields():
    (found,) = check({"pair": pair_class(lambda cls, c: cls(*reversed(c)))(X, X + 1)})
    assert found.cause == "flatten-contract"
    assert "`first` in `second`" in found.culprits[0].description


def test_a_dropped_field():
    (found,) = check(pair_class(lambda cls, c: cls(*c))(X, X + 1, "named"))
    assert "does not restore `name`" in found.culprits[0].description


def test_a_constructor_that_will_break_is_probed_once_even_when_nested():
    calls = []

    @struct.dataclass
    class Checked:
        value: jax.Array

        def __post_init__(self):
            calls.append(None)
            assert self.value.ndim == 1

    tree = collections.OrderedDict(items=[Checked(X), Checked(X)])
    calls.clear()
    assert causes(tree) == ["init-unflatten"]
    assert len(calls) == 1


def test_an_array_in_static_data():
    @struct.dataclass
    class Masked:
        mask: jax.Array = struct.field(pytree_node=False)

    assert causes([Masked(X)]) == ["array-in-aux-data"]


def test_unsortable_keys():
    assert causes({0: X, "a": X}) == ["unsortable-keys"]


def test_a_cycle_ends():
    tree = [X]
    tree.append(collections.OrderedDict(again=tree))
    assert check(tree) == []


class Tower(eqx.Module):
    layer: eqx.nn.Linear
    name: str = eqx.field(static=True)


class Net(nnx.Module):
    def __init__(self):
        self.layer = nnx.Linear(3, 2, rngs=nnx.Rngs(0))
        self.width = 2


class Run(TrainState):
    best: jax.Array


def train_state():
    model = nn.Dense(2)
    params = model.init(jax.random.key(0), X)
    return Run.create(apply_fn=model.apply, params=params, tx=optax.adam(0.1), best=X)


@pytest.mark.parametrize(
    "make",
    [
        train_state,
        lambda: Tower(eqx.nn.Linear(3, 2, key=jax.random.key(0)), "tower"),
        lambda: nnx.split(Net())[1],
        lambda: optax.inject_hyperparams(optax.adamw)(0.1).init({"w": X}),
        lambda: pair_class(lambda cls, c: cls(*c))(X, {"a": X}),
        lambda: [None, 1, 2.0, True, jax.random.key(0)],
    ],
)
def test_sound_trees(make):
    assert check(make()) == []
