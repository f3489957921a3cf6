"""Python's built-in functions, but for those that make iterators."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Sequence

from jaxexplain._replay.arrays import check_number, operated
from jaxexplain._replay.containers import any_item, get_attribute, item_at, items_of, length_of
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.facts import (
    CONSTANTS,
    ITERATOR,
    Array,
    Entries,
    Fact,
    Hop,
    How,
    Instance,
    Items,
    Library,
    NotKnown,
    Refusal,
    Slice,
    Unnamed,
    extent_of,
    holder,
    number,
    plain_number,
)
from jaxexplain._replay.instances import picked
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.joining import Joiner
from jaxexplain._replay.operators import computed, operate, truth
from jaxexplain._replay.targets import set_attribute
from jaxexplain._values.trees import Key

BUILTINS = "builtins"


@model(BUILTINS, "print")
def returns_nothing(call: Invocation) -> None:
    return None


@model(BUILTINS, "len")
def length(call: Invocation) -> Fact | Hop:
    return length_of(call, call.need(0))


@model(BUILTINS, "int float round")
def to_number(call: Invocation) -> Fact:
    convert, given = call.function, call.need(0)
    if all(type(hop.fact) in CONSTANTS for hop in call.given) and not call.kwargs:
        return computed(convert, *call.args)
    check_number(given)
    if convert is round and (
        type(given.fact) is not Array or given.fact.library is not Library.PYTHON
    ):
        raise NotKnown
    if type(given.fact) is Instance or call.kwargs:
        raise NotKnown
    if convert is int and (known := plain_number(given.fact)) is not None and known == int(known):
        return int(known)
    if convert is round and call.args[1:]:
        return given.fact
    return number(float if convert is float else int)


@model(BUILTINS, "bool")
def to_bool(call: Invocation) -> Fact:
    holds = truth(call, call.need(0))
    return number(bool) if holds is None else holds


@model(BUILTINS, "str")
def to_text(call: Invocation) -> Fact:
    if type(call.need(0).fact) not in (int, str):
        raise NotKnown
    return computed(str, call.need(0))


@model(BUILTINS, "divmod")
def quotient_and_rest(call: Invocation) -> Hop:
    return call.pair(
        *(operate(call, op, call.need(0), call.need(1)) for op in (ast.FloorDiv(), ast.Mod()))
    )


@model(BUILTINS, "abs")
def absolute(call: Invocation) -> Fact | Hop:
    given = call.need(0)
    return operated(call, abs, [given]) if type(given.fact) is Array else computed(abs, given)


@model(BUILTINS, "min max")
def extreme(call: Invocation) -> Hop:
    held = items_of(call, call.args[0]) if len(call.args) == 1 else Items(tuple, call.args)
    if call.kwargs or not held.items:
        raise NotKnown
    given = [*held.items, *filter(None, [held.rest])]
    if any(type(item.fact) not in (int, float, Array) for item in given):
        raise NotKnown
    for item in given if given[1:] else ():
        check_number(item)
    if any(type(item.fact) is Array for item in given) or not held.is_whole:
        joined = Joiner(call).hops(given)
        return call.made(joined.fact, joined, how=How.MERGED)
    chosen = (min if call.function is min else max)(
        given, key=lambda hop: plain_number(hop.fact) or 0
    )
    return call.made(chosen.fact, chosen, how=How.READ)


@model(BUILTINS, "sum")
def total(call: Invocation) -> Hop:
    held = items_of(call, call.need(0))
    result = call.get(1, "start") or call.made(0)
    for item in held.items:
        result = operate(call, ast.Add(), result, item)
    if held.rest:
        once = operate(call, ast.Add(), result, held.rest)
        sums = [once, operate(call, ast.Add(), once, held.rest), *[result] * (held.count is None)]
        result = Joiner(call).hops(sums)
        if type(result.fact) is not Array:
            raise NotKnown
    return call.made(result.fact, result, how=How.READ)


def copied(call: Invocation, whole: Hop, cls: type) -> Items:
    held = items_of(call, whole)
    items = [item_at(call, whole, held, index) for index in range(len(held.items))]
    return Items(cls, items, held.rest, held.count, (extent_of(whole),), held.repeats)


@model(BUILTINS, "list tuple")
def to_sequence(call: Invocation) -> Items:
    cls = list if call.function is list else tuple
    return copied(call, call.args[0], cls) if call.args else Items(cls, [])


@model(BUILTINS, "sorted")
def in_order(call: Invocation) -> Items:
    made = copied(call, call.need(0), list)
    may_have_called(call, call.kwargs.values())
    kinds = {type(item.fact) for item in made.items}
    if made.is_whole and not call.kwargs and kinds in ({int}, {str}):
        made.items = sorted(made.items, key=lambda item: item.fact)  # type: ignore[arg-type,return-value]
        return made
    return Items(list, [], any_item(call, made), made.count, made.counted_by, repeats=True)


@model(BUILTINS, "any all")
def holds(call: Invocation) -> Fact:
    held = items_of(call, call.need(0))
    if not held.is_whole or any(type(item.fact) not in CONSTANTS for item in held.items):
        return number(bool)
    return (any if call.function is any else all)(item.fact for item in held.items)


@model(BUILTINS, "slice")
def to_slice(call: Invocation) -> Slice:
    none = call.made(None)
    start, stop, step = [*call.args, none][:3] if call.args[1:] else (none, call.need(0), none)
    return Slice((start, stop, step))


@model(BUILTINS, "dict")
def to_dict(call: Invocation) -> Entries:
    return updated(call, Entries({}), call.args[:1])


def updated(call: Invocation, old: Entries, given: Sequence[Hop]) -> Entries:
    """With the entries of these dicts or lists of pairs, and with the keywords of the call."""
    entries, is_open = dict(old.entries), old.is_open
    for whole in given:
        pairs = _pairs_in(call, whole)
        if pairs is None:  # any key may have another value now
            lost = call.unknown(whole, *entries.values(), is_learnable=False)
            entries, is_open = {Unnamed(None): lost}, True
        entries |= pairs or {}
    return Entries(dict([*entries.items(), *call.kwargs.items()]), is_open, old.cls)


def _pairs_in(call: Invocation, whole: Hop) -> dict[Hashable, Hop] | None:
    if type(whole.fact) is Entries:
        entries = whole.fact.entries.items()
        return (
            None if whole.fact.is_open else {k: picked(call, whole, Key(k), v) for k, v in entries}
        )
    listed = items_of(call, whole) if type(whole.fact) is Items else None
    pairs = [each.fact for each in listed.items] if listed and listed.is_whole else [None]
    found: dict[Hashable, Hop] = {}
    for pair in pairs:
        if type(pair) is not Items or pair.count != 2 or not pair.is_whole:
            return None
        if type(pair.items[0].fact) not in CONSTANTS:
            return None
        found[pair.items[0].fact] = pair.items[1]
    return found


@model(BUILTINS, "isinstance")
def is_instance(call: Invocation) -> bool:
    fact, wanted = call.need(0).fact, call.need(1).fact
    classes = [item.fact for item in wanted.items] if type(wanted) is Items else [wanted]
    plain = [each for each in classes if type(each) is type]
    cls = held.cls if (held := holder(fact)) else type(fact)
    if len(plain) < len(classes):
        raise NotKnown
    if type(fact) is Array and fact.type.shape and {*plain} <= {int, float, str, list, tuple, dict}:
        return False
    if cls is None or cls is ITERATOR or not (held or type(fact) in CONSTANTS):
        raise NotKnown
    return any(type.__subclasscheck__(each, cls) for each in plain)


@model(BUILTINS, "getattr")
def by_name(call: Invocation) -> Hop:
    try:
        return get_attribute(call, call.args[0], call.known(1, str))
    except Refusal:
        if call.args[2:]:
            return call.args[2]
        raise


@model(BUILTINS, "setattr")
@model("builtins.object", "__setattr__")
def set_by_name(call: Invocation) -> None:
    owner, name, value = call.need(0), call.need(1).fact, call.need(2)
    if type(name) is not str:
        raise NotKnown
    named = call.made(value.fact, value, how=How.NAMED)
    set_attribute(call, owner, name, named, is_direct=call.function is not setattr)


@model(BUILTINS, "vars")
def as_dict(call: Invocation) -> Entries:
    """The dict is the instance's own, so only a use that cannot store to it is followed."""
    instance, use = call.known(0, Instance), call.scope.source.parents.get(call.node or ast.Pass())
    is_read = isinstance(use, ast.keyword) or getattr(use, "attr", "") in (
        "items",
        "keys",
        "values",
    )
    if not (
        is_read
        or (isinstance(getattr(use, "ctx", None), ast.Load) and isinstance(use, ast.Subscript))
    ):
        raise NotKnown
    return Entries(dict(instance.fields.items()), instance.is_open)
