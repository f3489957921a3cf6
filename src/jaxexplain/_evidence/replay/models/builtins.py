"""Python's built-in functions."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from jaxexplain._evidence.replay import arrays
from jaxexplain._evidence.replay.arrays import check_number
from jaxexplain._evidence.replay.containers import (
    ITERATOR,
    get_attribute,
    item_at,
    items_of,
    length_of,
)
from jaxexplain._evidence.replay.expressions import computed, operate
from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    PYTHON,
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
    number,
    plain_number,
)
from jaxexplain._evidence.replay.instances import picked, special
from jaxexplain._evidence.replay.invocation import Invocation, model
from jaxexplain._evidence.replay.loops import add_item, iterate
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.operations.table import OPERATIONS, NotKnown, Size
from jaxexplain._values.trees import Key

BUILTINS = "builtins"
MAX_LISTED = 16


@model(BUILTINS, "print")
def returns_nothing(call: Invocation) -> None:
    return None


@model(BUILTINS, "len")
def length(call: Invocation) -> Any:
    return length_of(call, call.need(0))


@model(BUILTINS, "int float round bool")
def to_number(call: Invocation) -> Any:
    convert, given = call.callee.fact, call.need(0)
    if all(type(hop.fact) in CONSTANTS for hop in call.given) and not call.kwargs:
        return computed(convert, *call.args)
    if convert in (int, float) and plain_number(given.fact) is not None:
        return convert(plain_number(given.fact))
    if convert is bool or (convert is round and getattr(given.fact, "library", PYTHON) != PYTHON):
        raise NotKnown
    check_number(given)
    return number(float if convert is float or call.args[1:] else int)


@model(BUILTINS, "str")
def to_text(call: Invocation) -> Any:
    if type(call.need(0).fact) not in (int, str):
        raise NotKnown
    return computed(str, call.need(0))


@model(BUILTINS, "divmod")
def quotient_and_rest(call: Invocation) -> Hop:
    return call.pair(*(operate(call, op, *call.args) for op in (ast.FloorDiv(), ast.Mod())))


@model(BUILTINS, "abs")
def absolute(call: Invocation) -> Any:
    given = call.need(0)
    if type(given.fact) in (int, float):
        return abs(given.fact)
    return arrays.apply(call, OPERATIONS["jax.numpy.abs"], [given])


@model(BUILTINS, "min max")
def extreme(call: Invocation) -> Hop:
    held = items_of(call, call.args[0]) if len(call.args) == 1 else Items(tuple, [*call.args])
    if call.kwargs or not held.is_whole or not held.items:
        raise NotKnown
    for item in held.items:
        check_number(item)
    if any(type(item.fact) not in (int, float) for item in held.items):
        raise NotKnown
    return call.made(call.callee.fact(item.fact for item in held.items))


@model(BUILTINS, "sum")
def total(call: Invocation) -> Any:
    held = items_of(call, call.need(0))
    result = call.get(1, "start") or call.made(0)
    for item in held.items:
        result = operate(call, ast.Add(), result, item)
    if not held.is_whole and type(result.fact) is not Array:
        return number(int) if held.items and type(result.fact) is int else call.unknown()
    return call.made(result.fact, result, *call.given)


@model(BUILTINS, "range")
def count_up(call: Invocation) -> Items:
    for bound in call.args:
        check_number(bound, "bi")
    later = call.made(number(int))
    if any(type(bound.fact) is not int for bound in call.args):
        return Items(range, [later], None, repeats=True)
    numbers = attempt(range, *(bound.fact for bound in call.args))
    if numbers is UNKNOWN or abs(numbers.stop - numbers.start) > 2**62:
        raise NotKnown
    items = [call.made(each) for each in numbers[:MAX_LISTED]] + [later] * (
        len(numbers) > MAX_LISTED
    )
    return Items(range, items, Size(len(numbers), *call.args[1::-1]), repeats=True)


def zipped(call: Invocation, wholes: Sequence[Hop], columns: Sequence[Items]) -> Items:
    counts = [column.count for column in columns if column.count is not None]
    # A source with no known end is taken to last, as a data loader beside a `range` does.
    count = min(counts, default=None)
    listed = max((len(column.items) for column in columns), default=0)
    rows = [
        call.pair(
            *(
                item_at(call, whole, column, i)
                for whole, column in zip(wholes, columns, strict=True)
            )
        )
        for i in range(listed if count is None else min(listed, count))
    ]
    return Items(ITERATOR, rows, count, all(column.repeats for column in columns))


@model(BUILTINS, "zip")
def side_by_side(call: Invocation) -> Items:
    return zipped(call, call.args, [items_of(call, whole) for whole in call.args])


@model(BUILTINS, "enumerate")
def numbered(call: Invocation) -> Items:
    whole, start = call.need(0), call.option(1, "start", 0)
    held = items_of(call, whole)
    if type(start) is not int:
        raise NotKnown
    listed = len(held.items) if held.is_whole else max(len(held.items), 2)
    numbers = [call.made(start + i) for i in range(listed)] + [call.made(number(int))]
    counter = Items(range, numbers, None, repeats=True)
    return zipped(call, [call.made(counter), whole], [counter, held])


def copied(call: Invocation, whole: Hop, cls: type) -> Items:
    held = items_of(call, whole)
    items = [item_at(call, whole, held, index) for index in range(len(held.items))]
    return Items(cls, items, held.count, held.repeats)


@model(BUILTINS, "list tuple")
def to_sequence(call: Invocation) -> Items:
    return (
        copied(call, call.args[0], call.callee.fact) if call.args else Items(call.callee.fact, [])
    )


@model(BUILTINS, "iter")
@model("tqdm", "tqdm")
@model("tqdm.auto", "tqdm")
@model("tqdm.autonotebook", "tqdm")
@model("tqdm.notebook", "tqdm")
def to_iterator(call: Invocation) -> Items:
    return copied(call, call.need(0), ITERATOR)


@model("tqdm", "trange")
@model("tqdm.auto", "trange")
def counted_progress(call: Invocation) -> Items:
    return copied(call, call.made(count_up(call)), ITERATOR)


@model(BUILTINS, "sorted")
def in_order(call: Invocation) -> Items:
    made = copied(call, call.need(0), list)
    kinds = {type(item.fact) for item in made.items}
    if made.is_whole and not call.kwargs and kinds in ({int}, {str}):
        return Items(list, sorted(made.items, key=lambda item: item.fact))
    return Items(list, [call.unknown()] * bool(made.items), made.count, repeats=True)


@model(BUILTINS, "any all")
def holds(call: Invocation) -> bool:
    held = items_of(call, call.need(0))
    if not held.is_whole or any(type(item.fact) not in CONSTANTS for item in held.items):
        raise NotKnown
    return bool(call.callee.fact(item.fact for item in held.items))


@model(BUILTINS, "slice")
def to_slice(call: Invocation) -> slice:
    return slice(
        *(None if bound.fact is None else bound for bound in call.args[:3] or [call.need(0)])
    )


@model(BUILTINS, "reversed")
def backwards(call: Invocation) -> Items:
    made = copied(call, call.need(0), ITERATOR)
    if not made.is_whole and len(made.items) > 1:
        made.items = made.items[-1:]
    made.items.reverse()
    return made


@model(BUILTINS, "next")
def following(call: Invocation) -> Hop:
    whole = call.need(0)
    if type(whole.fact) is Instance:
        return special(call, whole, "__next__")
    held = items_of(call, whole)
    held.taken += 1
    return item_at(call, whole, held, held.taken - 1)


@model(BUILTINS, "map")
def each(call: Invocation) -> Items:
    function, made = call.need(0), Items(ITERATOR, [])
    rows = call.made(
        zipped(call, call.args[1:], [items_of(call, whole) for whole in call.args[1:]])
    )

    def apply(row: Hop) -> None:
        if type(row.fact) is Items:
            add_item(call.machine, made, call.invoke(function, *row.fact.items))

    iterate(call, rows, apply)
    return made


@model(BUILTINS, "dict")
def to_dict(call: Invocation) -> Entries:
    made = Entries({})
    update_entries(call, made, call.args[:1])
    return made


def update_entries(call: Invocation, made: Entries, given: Sequence[Hop]) -> None:
    for whole in given:
        if type(whole.fact) is Entries:
            made.entries |= {
                k: picked(call, whole, Key(k), v) for k, v in whole.fact.entries.items()
            }
            made.is_open |= whole.fact.is_open
            continue
        pairs = items_of(call, whole)
        made.is_open |= not pairs.is_whole
        for pair in (each.fact for each in pairs.items):
            if (
                type(pair) is Items
                and len(pair.items) == 2
                and type(pair.items[0].fact) in CONSTANTS
            ):
                made.entries[pair.items[0].fact] = pair.items[1]
            else:
                made.is_open = True
    made.entries |= call.kwargs


@model(BUILTINS, "isinstance")
def is_instance(call: Invocation) -> bool:
    fact, wanted = call.need(0).fact, call.need(1).fact
    classes = [item.fact for item in wanted.items] if type(wanted) is Items else [wanted]
    cls = fact.cls if type(fact) in (Items, Entries, Instance) else type(fact)
    is_plain = all(type(each) is type for each in classes)
    are_built_in = is_plain and all(
        each in (int, float, str, list, tuple, dict) for each in classes
    )
    if type(fact) is Array and fact.type.shape and are_built_in:
        return False
    if cls in (None, Array, Unknown, Function, Native, ITERATOR) or not is_plain:
        raise NotKnown
    return issubclass(cls, tuple(classes))


@model(BUILTINS, "getattr")
def by_name(call: Invocation) -> Hop:
    if type(call.need(1).fact) is not str:
        raise NotKnown
    try:
        return get_attribute(call, call.args[0], call.args[1].fact)
    except Refusal:
        if call.args[2:]:
            return call.args[2]
        raise


@model(BUILTINS, "setattr")
@model("builtins.object", "__setattr__")
def set_by_name(call: Invocation) -> None:
    instance, name, value = call.need(0).fact, call.need(1).fact, call.need(2)
    if type(instance) is Instance and type(name) is str:
        instance.fields[name] = call.made(value.fact, value, how=How.NAMED)
    elif type(instance) is Instance:
        instance.is_open = True


@model(BUILTINS, "vars")
@model("dataclasses", "asdict")
def as_dict(call: Invocation) -> Entries:
    instance = call.need(0).fact
    if type(instance) is not Instance:
        raise NotKnown
    return Entries(dict(instance.fields), instance.is_open)
