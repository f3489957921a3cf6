"""Pytrees in a replay."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    JAX,
    PYTHON,
    PYTREE_PARTIAL,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    Refusal,
    Unknown,
    part,
    parts,
)
from jaxexplain._evidence.replay.instances import picked
from jaxexplain._evidence.replay.invocation import Invocation
from jaxexplain._jax.operations.table import array, kind
from jaxexplain._values.records import is_users_class
from jaxexplain._values.registry import child_names, is_node_class
from jaxexplain._values.trees import Key

MAX_DEPTH = 12


def children(fact: Any) -> list[tuple[Key, Hop]] | None:
    """None for a leaf."""
    cls = type(fact)
    if cls is Entries and fact.cls is dict and {*map(type, fact.entries)} == {str}:
        return [(Key(name), fact.entries[name]) for name in sorted(fact.entries)]
    if fact is None or cls is Entries or (cls is Items and fact.cls in (list, tuple)):
        return parts(fact)
    if cls is not Instance:
        return None
    if fact.cls is None:
        return (
            [(key, hop) for key, hop in parts(fact) if key.name[0] != "_"] if fact.state else None
        )
    if not is_node_class(fact.cls) and (is_users_class(fact.cls) and not fact.is_open):
        return None
    names = child_names(fact.cls, None) if fact.state is None else None
    if names is not None:
        return [(key, hop) for key, hop in parts(fact) if key.name in names]
    return [(key, hop) for key, hop in parts(fact) if _may_be_data(hop.fact)]


def _may_be_data(fact: Any) -> bool:
    """For a class whose flatten is not read: the fields that are sure to be no settings."""
    if type(fact) is Items:
        return any(_may_be_data(item.fact) for item in fact.items[:1] if item.fact is not fact)
    return type(fact) in (Entries, Instance) or (type(fact) is Array and fact.library is not PYTHON)


def leaves(call: Invocation, tree: Hop, depth: int = MAX_DEPTH) -> Iterator[Hop]:
    below = children(tree.fact)
    if below is None:
        yield tree
    for key, child in below or () if depth else ():
        yield from leaves(call, picked(call, tree, key, child), depth - 1)


def is_whole(fact: Any, depth: int = MAX_DEPTH) -> bool:
    """Whether all the leaves of a tree are known to be those that `leaves` gives."""
    cls = type(fact)
    if (
        cls is Unknown
        or getattr(fact, "is_open", False) is True
        or (cls is Items and not fact.is_whole)
    ):
        return False
    return depth > 0 and all(is_whole(child.fact, depth - 1) for _, child in children(fact) or ())


def map_tree(
    call: Invocation,
    function: Callable[..., Hop],
    tree: Hop,
    *others: Hop,
    how: How = How.COMPUTED,
    label: Any = None,
    depth: int = MAX_DEPTH,
) -> Hop:
    """A tree of `function(leaf, *subtrees)`. The others have to have the first as a prefix."""
    fact = tree.fact
    below = children(fact)
    if type(fact) is Unknown or not depth:
        return call.unknown(tree, *others, label=label)
    if below is None:
        return function(tree, *others)
    for other in others:
        _check_alike(tree, other)
    call.machine.steps += len(below)
    mapped = {
        key.name: map_tree(
            call,
            function,
            picked(call, tree, key, child),
            *(subtree(call, other, key) for other in others),
            how=how,
            label=label,
            depth=depth - 1,
        )
        for key, child in below
    }
    return call.made(_like(fact, mapped), tree, *others, how=how, label=label)


def subtree(call: Invocation, tree: Hop, key: Key) -> Hop:
    child = part(tree.fact, key)
    return picked(call, tree, key, child) if child else call.unknown(tree, label=key.name)


def _like(fact: Any, mapped: dict[Any, Hop]) -> Any:
    if type(fact) is Items:
        return Items(fact.cls, [*mapped.values()], fact.count, fact.repeats)
    if type(fact) is Entries:
        return Entries(mapped, fact.is_open, fact.cls)
    return fact and Instance(fact.cls, fact.fields | mapped, fact.is_open, fact.state)


def _check_alike(tree: Hop, other: Hop) -> None:
    a, b = tree.fact, other.fact
    if type(b) is Unknown or a is None:
        return
    if type(a) is not type(b):
        is_boxed = any(type(f) is Instance and f.is_open and f.cls is not None and f.state is None
                       and not is_users_class(f.cls) for f in (a, b))  # fmt: skip
        is_alike = is_boxed
    elif type(a) is Items:
        is_alike = a.cls is b.cls and (None in (a.count, b.count) or a.count == b.count)
    elif type(a) is Entries:
        is_alike = a.is_open or b.is_open or a.entries.keys() == b.entries.keys()
    else:
        is_alike = a.cls is b.cls and (a.cls is not None or a.state == b.state)
    if not is_alike:
        raise Refusal(tree, other)


def as_array(leaf: Hop) -> Array | None:
    """What JAX makes of a leaf. None if that is not known."""
    fact = leaf.fact
    cls = type(fact)
    if cls is Array:
        return fact  # type: ignore[no-any-return]
    if cls in (bool, int, float, complex):
        return Array(array(fact), PYTHON)
    is_refused = cls in (Function, Native, Items, str, bytes) or isinstance(fact, type)
    is_refused &= not (cls is Native and fact.name == PYTREE_PARTIAL)
    if is_refused or (cls is Instance and fact.cls is not None and not fact.is_open):
        raise Refusal(leaf)
    return None


def is_real_array(fact: Any) -> bool:
    return type(fact) is Array and fact.library is not PYTHON


def retraced(call: Invocation, tree: Hop, name: str, traced: bool, filtered: bool = False) -> Hop:
    """A tree as it enters or leaves a transformation. A filtered one takes only its arrays."""

    def convert(leaf: Hop) -> Hop:
        found = as_array(leaf) if is_real_array(leaf.fact) or not filtered else None
        if found is None:
            return leaf
        return call.made(
            Array(found.type, JAX, traced), leaf, call.callee, how=How.TRACED, label=name
        )

    if type(tree.fact) is Unknown:
        return tree
    return map_tree(call, convert, tree, how=How.TRACED, label=name)


def check_same_types(call: Invocation, before: Hop, after: Hop) -> None:
    """As JAX checks a loop's carry, or the results of two branches."""

    def check(left: Hop, right: Hop) -> Hop:
        if children(right.fact) is not None:
            raise Refusal(left, right)
        a, b = as_array(left), as_array(right)
        if a and b:
            m, n = a.type, b.type
            sizes = next((p for p in zip(m.shape, n.shape, strict=False) if p[0] != p[1]), ())
            kinds = {kind(m.dtype), kind(n.dtype)}
            if m.shape != n.shape or not (len(kinds) == 1 or "?" in kinds or m.weak or n.weak):
                raise Refusal(left, right, sizes=sizes if len(m.shape) == len(n.shape) else ())
        return left

    if before.fact is None and after.fact is not None and type(after.fact) is not Unknown:
        raise Refusal(before, after)
    map_tree(call, check, before, after)


def constants_in(hop: Hop | None) -> tuple[Any, ...]:
    """The members of an option such as `static_argnums`, which may be given bare."""
    held = [] if hop is None else hop.fact.items if type(hop.fact) is Items else [hop]
    return tuple(item.fact for item in held if type(item.fact) in CONSTANTS)
