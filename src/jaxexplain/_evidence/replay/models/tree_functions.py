"""`jax.tree`, and the functions that hand a tree back as it is."""

from __future__ import annotations

import functools
from typing import Any

from jaxexplain._evidence.replay.containers import get_attribute, item_at, items_of
from jaxexplain._evidence.replay.facts import Array, Entries, Hop, How, Instance, Items, Refusal
from jaxexplain._evidence.replay.invocation import Invocation, model
from jaxexplain._evidence.replay.trees import is_whole, leaves, map_tree, retraced
from jaxexplain._jax.operations.table import FLOAT, NotKnown, derived
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.objects import defines


def check_callable(hop: Hop) -> Hop:
    fact = hop.fact
    is_data = fact is None or type(fact) in (Array, Items, Entries, int, float, bool, str)
    if is_data or (
        type(fact) is Instance and fact.cls is not None and not defines(fact.cls, "__call__")
    ):
        raise Refusal(hop)
    return hop


@model("jax.tree", "map")
@model("jax.tree_util", "tree_map")
def tree_map(call: Invocation) -> Hop:
    if call.kwargs or len(call.args) < 2:
        raise NotKnown
    function = check_callable(call.args[0])
    return map_tree(call, lambda *given: call.invoke(function, *given), *call.args[1:])


@model("jax.tree", "leaves")
@model("jax.tree_util", "tree_leaves")
def tree_leaves(call: Invocation) -> Items:
    if call.kwargs:
        raise NotKnown
    found = [*leaves(call, call.need(0))]
    return Items(list, found, len(found) if is_whole(call.need(0).fact) else None)


@model("jax.tree", "map_with_path")
@model("jax.tree_util", "tree_map_with_path")
def tree_map_with_path(call: Invocation) -> Hop:
    function, path = check_callable(call.need(0)), call.unknown(label="path")
    located = call.native("with_path", lambda inner: inner.invoke(function, path, *inner.args))
    return tree_map(call.again(call.callee, [located, *call.args[1:]], call.kwargs))


@model("jax.tree", "reduce")
@model("jax.tree_util", "tree_reduce")
def tree_reduce(call: Invocation) -> Hop:
    function, tree = check_callable(call.need(0, "function")), call.need(1, "tree")
    given = [*filter(None, [call.get(2, "initializer")]), *leaves(call, tree)]
    if "is_leaf" in call.kwargs or not given or not is_whole(tree.fact):
        raise NotKnown
    return functools.reduce(lambda total, leaf: call.invoke(function, total, leaf), given)


@model("jax.tree", "structure")
@model("jax.tree_util", "tree_structure")
def tree_structure(call: Invocation) -> Instance:
    tree = call.need(0, "tree")
    if len(call.given) > 1 or not is_whole(tree.fact):
        raise NotKnown

    def unflatten(inner: Invocation) -> Hop:
        given, count = inner.need(0, "leaves"), len([*leaves(inner, tree)])
        held = items_of(inner, given)
        if held.count not in (None, count):
            raise Refusal(given, tree, sizes=(held.count or 0, count))
        items = (item_at(inner, given, held, index) for index in range(count))
        return map_tree(inner, lambda _: next(items), tree)

    return Instance(None, {"unflatten": call.native("unflatten", unflatten, tree)}, is_open=True)


@model("jax.tree", "flatten")
@model("jax.tree_util", "tree_flatten")
def tree_flatten(call: Invocation) -> Hop:
    return call.pair(call.made(tree_leaves(call)), call.made(tree_structure(call)))


@model("jax.tree", "unflatten")
@model("jax.tree_util", "tree_unflatten")
def tree_unflatten(call: Invocation) -> Hop:
    unflatten = get_attribute(call, call.need(0, "treedef"), "unflatten")
    return call.invoke(unflatten, call.need(1, "leaves"))


@model("jax.lax", "stop_gradient pmean psum with_sharding_constraint")
@model("jax", "device_put block_until_ready device_get")
def same_tree(call: Invocation) -> Hop:
    tree = call.need(0, "x")
    if type(tree.fact) is Array:
        return call.made(tree.fact, tree, how=How.COMPUTED)
    return retraced(call, tree, "", call.machine.is_staging, filtered=True)


@model("jax.flatten_util", "ravel_pytree")
def ravel_pytree(call: Invocation) -> Any:
    tree = call.need(0)
    found = [leaf.fact for leaf in leaves(call, tree)]
    if not is_whole(tree.fact) or any(type(fact) is not Array for fact in found):
        raise NotKnown
    size = derived(sum(fact.type.size for fact in found), ())
    flat = call.made(Array(ArrayType((size,), FLOAT), traced=call.machine.is_staging))

    def unravel(inner: Invocation) -> Hop:
        given = inner.need(0).fact
        if type(given) is Array and given.type.shape != (size,):
            raise Refusal(inner.need(0), flat)
        return retraced(inner, tree, "", inner.machine.is_staging)

    return call.pair(flat, call.native("unravel", unravel, tree))
