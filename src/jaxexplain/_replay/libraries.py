"""Calls of libraries that have no model: JAX is asked about the pure ones."""

from __future__ import annotations

import functools

import numpy as np

from jaxexplain._jax.shapes import by_hand
from jaxexplain._replay.facts import Array, Fact, Hop
from jaxexplain._replay.invocation import Invocation
from jaxexplain._replay.questions import applied, asked, call_of, encoded, fixed, pending
from jaxexplain._values.objects import attribute, loaded, package_of
from jaxexplain._values.ownership import BUILT_ON_JAX, JAX_PACKAGES

# Packages, and names of methods, that do not change the lists and dicts which they are given.
_READ_ONLY = frozenset(
    {*JAX_PACKAGES, *BUILT_ON_JAX, "numpy", "scipy", "logging", "absl", "json", "pickle", "_pickle"}
    | {"yaml", "pprint", "warnings", "matplotlib", "wandb", "tqdm", "rich"}
    | {"debug", "info", "warning", "error", "log", "write", "print", "plot", "scatter", "save"}
    | {"dump", "set_postfix", "set_description", "add_scalar", "update", "run", "warmup"}
)
_ACTIVATIONS = "relu gelu silu sigmoid tanh softplus elu leaky_relu log_sigmoid"


def is_read_only(callee: Fact, name: str) -> bool:
    module = attribute(callee, "__module__")
    package = module.partition(".")[0] if type(module) is str else ""
    return name in _READ_ONLY or (package in _READ_ONLY and package != "jaxexplain")


def call_pure(call: Invocation) -> Hop:
    function = call.callee.fact
    assert callable(function)
    are_numbers = all(type(hop.fact) in (Array, int, float, bool) for hop in call.args)
    if _elementwise().get(id(function)) == len(call.args) and are_numbers and not call.kwargs:
        return asked(call, applied(by_hand.elementwise, fixed(function), *map(encoded, call.args)))
    question = call_of(call, function)
    # Making a layer is slow, and each use of it makes it again.
    is_layer = isinstance(function, type) and package_of(function) not in (*JAX_PACKAGES, "numpy")
    if isinstance(function, type) and is_layer and call.node is not call.scope.live_node:
        return pending(call, question, function)
    return asked(call, question)


@functools.cache
def _elementwise() -> dict[int, int]:
    """The functions whose result has the broadcast shape, each with its number of operands."""
    counts = {
        f"jax.numpy.{name}": each.nin
        for name, each in vars(np).items()
        if type(each) is np.ufunc and each.nout == 1 and each.signature is None
    }
    counts |= {f"jax.nn.{name}": 1 for name in _ACTIVATIONS.split()}
    counts |= {"jax.numpy.where": 3, "jax.numpy.clip": 3}
    found = ((loaded(name), count) for name, count in counts.items())
    return {id(function): count for function, count in found if callable(function)}
