"""A callable pytree stays whole under `explain`, or is refused."""

import equinox as eqx
import jax
import jax.numpy as jnp
import pytest
from flax import nnx, struct

from jaxexplain import diagnose, explain


@struct.dataclass
class Scale:
    factor: jax.Array

    def __call__(self, x):
        return self.factor * x


def linear():
    return eqx.nn.Linear(2, 1, key=jax.random.key(0))


@pytest.mark.parametrize(
    "make",
    [
        linear,
        lambda: linear().__call__,
        lambda: eqx.filter_jit(linear()),
        lambda: eqx.filter_jit(jax.tree_util.Partial(jnp.add, jnp.ones(2))),
        lambda: eqx.nn.Dropout(0.5),
        lambda: nnx.Linear(2, 1, rngs=nnx.Rngs(0)),
        lambda: Scale(jnp.ones(2)),
    ],
)
def test_a_model_is_refused_or_keeps_its_leaves(make):
    model = make()
    if jax.tree.leaves(model) == [model] and not isinstance(model, nnx.Module):
        assert explain(model)(jnp.ones(2)).shape  # a plain bound method, in some versions
        return
    with pytest.raises(TypeError, match="above the function that calls it"):
        explain(model)


def test_a_partial_keeps_its_leaves_and_is_explained():
    add = explain(jax.tree_util.Partial(jnp.add, jnp.ones(2)))
    assert jax.grad(lambda f: f(1.0).sum())(add).args[0].tolist() == [1, 1]
    with pytest.raises(TypeError) as caught:
        add("text")
    assert diagnose(caught.value).cause == "string-leaf" and caught.value.__notes__


@pytest.mark.parametrize("transform", [eqx.filter_jit, eqx.filter_grad, nnx.jit])
def test_a_transformed_function_is_wrapped(transform):
    assert explain(transform(lambda x: x * x))(jnp.asarray(2.0)) == 4


def test_switched_off_it_returns_the_model(monkeypatch):
    monkeypatch.setenv("JAXEXPLAIN", "0")
    model = linear()
    assert explain(model) is model
