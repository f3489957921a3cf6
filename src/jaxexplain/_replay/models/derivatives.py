"""`jvp` and `vjp`, which run their function at once."""

from __future__ import annotations

from jaxexplain._replay.arrays import kind
from jaxexplain._replay.facts import (
    PYTREE_PARTIAL,
    Hop,
    Instance,
    Items,
    NotKnown,
    Refusal,
    is_known,
)
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.models.transformations import split_pair
from jaxexplain._replay.models.tree_functions import check_callable
from jaxexplain._replay.trees import as_array, check_same_types, map_tree, retraced


def _as_arrays(call: Invocation, tree: Hop, name: str) -> Hop:
    return retraced(call, tree, name, call.machine.is_staging)


def _evaluated(call: Invocation, name: str, primals: Hop) -> list[Hop]:
    """The result and, if it has one, what comes with it."""
    has_aux = call.option(None, "has_aux", False)
    if type(primals.fact) is not Items or not primals.fact.is_whole or type(has_aux) is not bool:
        raise NotKnown
    result = call.invoke(
        check_callable(call.need(0, "fun")),
        *(retraced(call, each, name, False) for each in primals.fact.items),
    )
    value, *aux = split_pair(call, result) if has_aux else [result]
    return [_as_arrays(call, value, name), *aux]


@model("jax", "jvp")
def jvp(call: Invocation) -> Hop:
    primals, tangents = call.need(1, "primals"), call.need(2, "tangents")
    for given in (primals, tangents):
        if is_known(given.fact) and type(given.fact) not in (Items, Instance):
            raise Refusal(given)
    _check_tangents(call, primals, tangents)
    value, *aux = _evaluated(call, "jvp", primals)
    return call.pair(value, value, *aux)


@model("jax", "vjp")
def vjp(call: Invocation) -> Hop:
    primals = call.pair(*call.args[1:])
    value, *aux = _evaluated(call, "vjp", primals)

    def pull_back(inner: Invocation) -> Hop:
        _check_tangents(inner, value, inner.need(0))
        return _as_arrays(inner, primals, "vjp")

    return call.pair(value, call.native(PYTREE_PARTIAL, pull_back), *aux)


def _check_tangents(call: Invocation, primals: Hop, tangents: Hop) -> None:
    def check(primal: Hop, tangent: Hop) -> Hop:
        if (found := as_array(primal)) and kind(found.type.dtype) == "f":
            check_same_types(call, primal, tangent)
        return primal

    map_tree(call, check, primals, tangents)
