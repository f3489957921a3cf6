"""`jax.tree`, and the functions that hand a tree back as it is."""

from __future__ import annotations

import functools

import jax
import numpy as np

from jaxexplain._replay.containers import get_attribute, item_at, items_of
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Extent,
    Hop,
    How,
    Instance,
    Items,
    Library,
    NotKnown,
    Refusal,
    is_real_array,
)
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.questions import applied, asked, encoded, listed
from jaxexplain._replay.trees import is_whole, leaves, map_tree, retraced
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.objects import defines

_PROBE = ArrayType((7, 11), np.dtype("float32"))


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

    def on_leaves(leaf: Hop, *others: Hop) -> Hop:
        if type(leaf.fact) is not Instance or not leaf.fact.is_open:
            return call.invoke(function, leaf, *others)
        # The arrays of a library's object are not listed. One of an odd shape stands for them.
        probe = call.made(Array(_PROBE, Library.JAX, call.machine.is_staging), leaf)
        call.machine.doubt += 1
        result = call.invoke(function, *[probe] * (1 + len(others))).fact
        call.machine.doubt -= 1
        is_kept = type(result) is Array and result.type == _PROBE
        return call.made(leaf.fact.copy(), leaf, how=How.LIKE) if is_kept else call.unknown(leaf)

    return map_tree(call, on_leaves, *call.args[1:])


@model("jax.tree", "leaves")
@model("jax.tree_util", "tree_leaves")
def tree_leaves(call: Invocation) -> Items:
    if call.kwargs:
        raise NotKnown
    tree = call.need(0)
    if not is_whole(tree.fact):
        return Items(list, [], call.unknown(tree, is_learnable=False), repeats=True)
    return Items(list, [*leaves(call, tree)])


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
            raise Refusal(given, tree, sizes=[Extent(given)])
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


@model("jax.lax", "stop_gradient with_sharding_constraint")
@model("jax", "device_put")
def same_tree(call: Invocation) -> Hop:
    tree = call.need(0, "x")
    return map_tree(call, lambda leaf: _as_jaxs(call, leaf), tree)


def _as_jaxs(call: Invocation, leaf: Hop) -> Hop:
    found = leaf.fact
    if type(found) is not Array or not is_real_array(found):
        return leaf if type(found) is Instance else call.unknown(leaf)
    return call.made(Array(found.type, Library.JAX, found.traced), leaf, how=How.LIKE)


@model("jax", "block_until_ready")
def same_object(call: Invocation) -> Hop:
    return call.need(0, "x")


@model("jax", "device_get")
def on_the_host(call: Invocation) -> Hop:
    def fetched(leaf: Hop) -> Hop:
        found = leaf.fact
        if type(found) is not Array or not is_real_array(found):
            return leaf
        made = Array(ArrayType(found.type.shape, found.type.dtype), Library.NUMPY)
        return call.made(made, leaf, how=How.LIKE)

    return map_tree(call, fetched, call.need(0, "x"))


@model("jax.lax", "pmean psum pmax pmin")
def across_devices(call: Invocation) -> Hop:
    def combined(leaf: Hop) -> Hop:
        is_float = (
            type(leaf.fact) is Array
            and is_real_array(leaf.fact)
            and leaf.fact.type.has(np.floating)
        )
        return call.made(leaf.fact, leaf, how=How.LIKE) if is_float else call.unknown(leaf)

    return map_tree(call, combined, call.need(0, "x"))


@model("jax.flatten_util", "ravel_pytree")
def ravel_pytree(call: Invocation) -> Hop:
    tree = call.need(0)
    given = [*leaves(call, tree)]
    if any(type(leaf.fact) not in (Array, Instance) for leaf in given):
        raise NotKnown
    flat = call.unknown(tree)
    if is_whole(tree.fact) and all(is_real_array(leaf.fact) for leaf in given):
        rows = [applied(jax.numpy.ravel, encoded(leaf)) for leaf in given]
        flat = asked(call, applied(jax.numpy.concatenate, listed(list, rows)))

    def unravel(inner: Invocation) -> Hop:
        given = inner.need(0).fact
        if (
            type(given) is Array
            and type(flat.fact) is Array
            and given.type.shape != flat.fact.type.shape
        ):
            raise Refusal(inner.need(0), flat)
        return retraced(inner, tree, "", inner.machine.is_staging)

    return call.pair(flat, call.native("unravel", unravel, tree))
