"""Pytrees in a replay."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence

from jaxexplain._replay.arrays import kind
from jaxexplain._replay.facts import (
    CONSTANTS,
    PYTREE_PARTIAL,
    Array,
    Entries,
    Extent,
    Fact,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Library,
    Native,
    NotKnown,
    Refusal,
    Unknown,
    class_of,
    holder,
    is_real_array,
    number,
    part,
    parts,
    signature,
)
from jaxexplain._replay.instances import member, picked
from jaxexplain._replay.invocation import Invocation
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.records import is_users_class
from jaxexplain._values.registry import child_names, is_node_class
from jaxexplain._values.trees import Key

MAX_DEPTH = 12
MAX_TYPED = 400
REST = Key(...)  # stands for all the items of a long list that are not listed


def children(fact: Fact) -> list[tuple[Key, Hop]] | None:
    """None for a leaf."""
    if type(fact) is Entries and fact.cls is dict:
        are_sorted = {*map(type, fact.entries)} in ({str}, {int})
        return sorted(parts(fact), key=lambda pair: pair[0].name) if are_sorted else parts(fact)
    if type(fact) is Items and fact.cls in (list, tuple):
        return [*parts(fact), *([(REST, fact.rest)] if fact.rest else [])]
    if fact is None or type(fact) is Entries:
        return parts(fact)
    if type(fact) is not Instance or fact.recipe:
        return None
    if fact.cls is None:
        return (
            [(key, hop) for key, hop in parts(fact) if key.name[0] != "_"] if fact.state else None
        )
    if not is_node_class(fact.cls) and is_users_class(fact.cls) and not fact.is_open:
        return None
    if (names := child_names(fact.cls, None)) is not None:
        return [(key, hop) for key, hop in parts(fact) if key.name in names]
    return [(key, hop) for key, hop in parts(fact) if _may_be_data(hop.fact)]


def _may_be_data(fact: Fact, depth: int = 3) -> bool:
    """For a class whose flatten is not read: the fields that are sure to be no settings."""
    if type(fact) is Items:
        return depth > 0 and any(_may_be_data(item.fact, depth - 1) for item in fact.items[:1])
    return type(fact) in (Entries, Instance, Unknown) or is_real_array(fact)


def _has_own_flatten(fact: Fact) -> bool:
    """So that it is not known which of its numbers are leaves."""
    if type(fact) is not Instance or fact.cls is None or not is_users_class(fact.cls):
        return False
    return not fact.is_open and child_names(fact.cls, None) is None


def _static_data(call: Invocation, tree: Hop) -> list[Hop]:
    """What its `tree_flatten` keeps out of the leaves, as each was first made."""
    flatten = member(call, class_of(tree.fact) or object, "tree_flatten", users_only=True)
    both = call.invoke(flatten, tree).fact if flatten else None
    pending = [*both.items[1:]] if type(both) is Items else []
    for hop in pending[:1]:
        pending += [each for _, each in parts(hop.fact)]
    return [hop.birth for hop in pending]


def leaves(call: Invocation, tree: Hop, depth: int = MAX_DEPTH) -> Iterator[Hop]:
    below = children(tree.fact)
    if below is None:
        yield tree
    for key, child in below or () if depth else ():
        yield from leaves(call, picked(call, tree, key, child), depth - 1)


def is_whole(fact: Fact, depth: int = MAX_DEPTH) -> bool:
    """Whether all the leaves of a tree are known to be those that `leaves` gives."""
    held = holder(fact)
    is_open = held is not None and (not held.is_whole if type(held) is Items else held.is_open)
    is_partial = type(fact) is Native and fact.name == PYTREE_PARTIAL
    if type(fact) is Unknown or is_open or is_partial or _has_own_flatten(fact):
        return False
    return depth > 0 and all(is_whole(child.fact, depth - 1) for _, child in children(fact) or ())


def exact_type(trees: Sequence[Hop]) -> Hashable:
    """Equal only for trees of which all that is known is the same. None for a large one."""
    found: list[Hashable] = []
    pending = [hop.fact for hop in trees]
    for fact in pending:
        if len(pending) > MAX_TYPED:
            return None
        if (held := holder(fact)) is None:
            found.append(fact.type if type(fact) is Array else signature(fact))
            continue
        inside, rest = parts(held), getattr(held, "rest", None)
        recipe = getattr(held, "recipe", None)
        keys = tuple(key for key, _ in inside)
        found.append(
            (id(held.cls), getattr(held, "count", None), keys, recipe and recipe.making.term)
        )
        pending += [*(hop.fact for _, hop in inside), *([rest.fact] if rest else [])]
    return tuple(found)


def map_tree(
    call: Invocation,
    function: Callable[..., Hop],
    tree: Hop,
    *others: Hop,
    how: How = How.LIKE,
    label: object = None,
    depth: int = MAX_DEPTH,
    is_kept: Callable[[Fact], bool] | None = None,
) -> Hop:
    """A tree of `function(leaf, *subtrees)`. The others have to have the first as a prefix."""
    fact = tree.fact
    if is_kept and is_kept(fact):
        return tree
    below = children(fact)
    if type(fact) is Unknown or not depth:
        return call.unknown(tree, *others)
    if below is None:
        return function(tree, *others)
    for other in others:
        _check_alike(tree, other)
    call.machine.steps += len(below)
    mapped = {
        key: map_tree(
            call,
            function,
            picked(call, tree, key, child),
            *(subtree(call, other, key) for other in others),
            how=how,
            label=label,
            depth=depth - 1,
            is_kept=is_kept,
        )
        for key, child in below
    }
    if _has_own_flatten(fact):
        numbers = [(key, hop) for key, hop in parts(fact) if type(hop.fact) in (int, float, bool)]
        static = _static_data(call, tree) if numbers else []
        numbers = [(key, hop) for key, hop in numbers if hop.birth not in static]
        mapped |= {key: call.unknown(hop, label=key.name) for key, hop in numbers}
    return call.made(like(fact, mapped), tree, *others, how=how, label=label)


def subtree(call: Invocation, tree: Hop, key: Key) -> Hop:
    fact = tree.fact
    is_rest = key is REST and type(fact) is Items and not fact.items
    child = fact.rest if is_rest and type(fact) is Items else part(fact, key)
    return picked(call, tree, key, child) if child else call.unknown(tree, label=key.name)


def like(fact: Fact, mapped: dict[Key, Hop]) -> Fact:
    """A node of the same kind, with these children."""
    if type(fact) is Items:
        items = [hop for key, hop in mapped.items() if key is not REST]
        return Items(fact.cls, items, mapped.get(REST), fact.count, fact.counted_by, fact.repeats)
    named = {key.name: hop for key, hop in mapped.items()}
    if type(fact) is Entries:
        return Entries(named, fact.is_open, fact.cls)
    if type(fact) is Instance:
        return Instance(fact.cls, fact.fields | named, fact.is_open, fact.state)
    return None


def _check_alike(tree: Hop, other: Hop) -> None:
    a, b = tree.fact, other.fact
    if type(b) is Unknown or a is None:
        return
    if type(a) is Items and type(b) is Items:
        is_alike = a.cls is b.cls and (None in (a.count, b.count) or a.count == b.count)
    elif type(a) is Entries and type(b) is Entries:
        is_alike = a.is_open or b.is_open or a.entries.keys() == b.entries.keys()
    elif type(a) is Instance and type(b) is Instance:
        is_alike = a.cls is b.cls or None in (a.cls, b.cls)
    else:
        is_alike = any(map(_is_a_librarys, (a, b)))
    if not is_alike:
        raise Refusal(tree, other)


def _is_a_librarys(fact: Fact) -> bool:
    """Such an object may stand for any tree."""
    return (
        type(fact) is Instance
        and fact.is_open
        and (fact.cls is None or not is_users_class(fact.cls))
    )


def as_array(leaf: Hop) -> Array | None:
    """What JAX makes of a leaf. None if that is not known."""
    fact = leaf.fact
    if type(fact) is Array:
        return fact
    if type(fact) in (bool, int, float, complex):
        return number(type(fact))
    is_refused = type(fact) in (Function, Items, str, bytes) or isinstance(fact, type)
    is_refused |= type(fact) is Native and fact.name != PYTREE_PARTIAL
    if is_refused or (type(fact) is Instance and fact.cls is not None and not fact.is_open):
        raise Refusal(leaf)
    return None


def retraced(
    call: Invocation,
    tree: Hop,
    name: str,
    traced: bool,
    filtered: bool = False,
    is_kept: Callable[[Fact], bool] | None = None,
) -> Hop:
    """A tree as it enters or leaves a transformation. A filtered one takes only its arrays."""

    def convert(leaf: Hop) -> Hop:
        found = as_array(leaf) if is_real_array(leaf.fact) or not filtered else None
        if found is None:
            return leaf
        made = Array(found.type, Library.JAX, traced)
        return call.made(made, leaf, call.callee, how=How.TRACED, label=name)

    if type(tree.fact) is Unknown:
        return tree
    return map_tree(call, convert, tree, how=How.TRACED, label=name, is_kept=is_kept)


def map_keeping(
    call: Invocation, function: Callable[[Hop], Hop], tree: Hop, how: How, label: object
) -> Hop:
    return (
        tree if type(tree.fact) is Unknown else map_tree(call, function, tree, how=how, label=label)
    )


def check_same_types(call: Invocation, before: Hop, after: Hop) -> None:
    """As JAX checks a loop's carry, or the results of two branches."""

    def check(left: Hop, right: Hop) -> Hop:
        if children(right.fact) is not None and not any(
            _is_a_librarys(h.fact) for h in (left, right)
        ):
            raise Refusal(left, right)
        a, b = as_array(left), as_array(right)
        if a and b and not _are_compatible(a.type, b.type):
            pairs = enumerate(zip(a.type.shape, b.type.shape, strict=False))
            axes = [at for at, (m, n) in pairs if m != n and len(a.type.shape) == len(b.type.shape)]
            raise Refusal(
                left, right, sizes=[Extent(h, at) for at in axes[:1] for h in (left, right)]
            )
        return left

    if before.fact is None and after.fact is not None and type(after.fact) is not Unknown:
        raise Refusal(before, after)
    map_tree(call, check, before, after)


def _are_compatible(a: ArrayType, b: ArrayType) -> bool:
    is_promoted = (a.weak or b.weak) and "k" not in (kind(a.dtype), kind(b.dtype))
    return a.shape == b.shape and (a.dtype == b.dtype or is_promoted)


def constants_in(hop: Hop | None) -> tuple[Fact, ...]:
    """The members of an option such as `static_argnums`, which may be given bare."""
    held = [] if hop is None else hop.fact.items if type(hop.fact) is Items else [hop]
    if any(type(item.fact) not in CONSTANTS for item in held) or (
        hop and type(hop.fact) is Items and hop.fact.rest
    ):
        raise NotKnown
    return tuple(item.fact for item in held if item.fact is not None)
