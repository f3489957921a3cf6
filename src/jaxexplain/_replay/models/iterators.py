"""`range`, `zip` and the other makers of iterators."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from jaxexplain._replay.arrays import check_number
from jaxexplain._replay.containers import any_item, append, current, item_at, items_of, lazy
from jaxexplain._replay.facts import (
    ITERATOR,
    Array,
    Entries,
    Extent,
    Hop,
    Instance,
    Items,
    NotKnown,
    class_of,
    extent_of,
    number,
)
from jaxexplain._replay.instances import special
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.loops import iterate
from jaxexplain._replay.models.builtins import BUILTINS, copied
from jaxexplain._replay.operators import chained

MAX_LISTED = 32
ENDLESS = 2**62


@model(BUILTINS, "range")
def count_up(call: Invocation) -> Items:
    for bound in call.args:
        check_number(bound, "bi")
    later, bounds = call.made(number(int)), [bound.fact for bound in call.args]
    numbers = [bound for bound in bounds if type(bound) is int and abs(bound) < ENDLESS]
    if len(numbers) < len(bounds) or not 0 < len(bounds) < 4 or numbers[2:] == [0]:
        return Items(range, [], later, repeats=True)
    whole, counted_by = range(*numbers), tuple(map(Extent, call.args))
    return Items(range, [*map(call.made, whole[:MAX_LISTED])], later, len(whole), counted_by, True)


def zipped(call: Invocation, wholes: Sequence[Hop], columns: Sequence[Items]) -> Items:
    counts = [column.count for column in columns if column.count is not None]
    count = min(counts, default=0) if len(counts) == len(columns) else None
    # A row is listed only if it is sure to be there.
    listed = min((len(c.items) if c.count is None else c.count for c in columns), default=0)
    listed = min(listed, max((len(column.items) for column in columns), default=0))
    pairs = [*zip(wholes, columns, strict=True)]
    rows = [
        call.pair(*(item_at(call, whole, held, i) for whole, held in pairs)) for i in range(listed)
    ]
    rests = [any_item(call, column, listed) for column in columns] if count != listed else [None]
    rest = call.pair(*filter(None, rests)) if all(rests) else None
    counted_by = tuple(extent_of(whole) for whole, held in pairs if held.count == count)
    repeats = all(column.repeats for column in columns)
    return lazy(Items(ITERATOR, rows, rest, count, counted_by[:1], repeats), *wholes)


@model(BUILTINS, "zip")
def side_by_side(call: Invocation) -> Items:
    if len({id(whole.fact) for whole in call.args if class_of(whole.fact) is ITERATOR}) < sum(
        class_of(whole.fact) is ITERATOR for whole in call.args
    ):
        raise NotKnown  # one iterator, which they take turns at
    return zipped(call, call.args, [items_of(call, whole) for whole in call.args])


@model(BUILTINS, "enumerate")
def numbered(call: Invocation) -> Items:
    whole, start = call.need(0), call.option(1, "start", 0)
    if type(start) is not int:
        raise NotKnown
    held = items_of(call, whole)
    numbers = [call.made(start + i) for i in range(max(len(held.items), 2))]
    counter = Items(range, numbers, call.made(number(int)), ENDLESS, repeats=True)
    return zipped(call, [call.made(counter), whole], [counter, held])


@model(BUILTINS, "iter")
@model("tqdm", "tqdm")
@model("tqdm.auto", "tqdm")
@model("tqdm.autonotebook", "tqdm")
@model("tqdm.notebook", "tqdm")
def to_iterator(call: Invocation) -> Items | Hop:
    whole = call.need(0)
    if call.function is iter and (call.args[1:] or type(whole.fact) not in (Items, Entries, Array)):
        raise NotKnown
    return whole if class_of(whole.fact) is ITERATOR else lazy(copied(call, whole, ITERATOR), whole)


@model("tqdm", "trange")
@model("tqdm.auto", "trange")
def counted_progress(call: Invocation) -> Items:
    return copied(call, call.made(count_up(call)), ITERATOR)


@model(BUILTINS, "reversed")
def backwards(call: Invocation) -> Items:
    made = copied(call, call.need(0), ITERATOR)
    made.items, made.rest = (
        (made.items[::-1], None) if made.is_whole else ([], any_item(call, made))
    )
    return lazy(made, call.need(0))


@model(BUILTINS, "next")
def following(call: Invocation) -> Hop:
    whole = call.need(0)
    if type(whole.fact) is Instance and not call.args[1:]:
        return special(call, whole, "__next__")
    iterator = call.known(0, Items)
    held = current(call, whole, iterator)
    if held.count == 0 or (call.args[1:] and held.count is None):
        raise NotKnown
    left = Items(
        ITERATOR, held.items[1:], held.rest, held.count and held.count - 1, (), held.repeats
    )
    left.reads = held.reads
    call.machine.change(call, iterator, left)
    return item_at(call, whole, held, 0)


@model(BUILTINS, "map")
def each(call: Invocation) -> Items:
    function, wholes, start = call.need(0), call.args[1:], call.machine.journal.now
    made = Items(ITERATOR, [])
    rows = call.made(zipped(call, wholes, [items_of(call, whole) for whole in wholes]))

    def apply(row: Hop) -> None:
        given = row.fact.items if type(row.fact) is Items else [row] * len(wholes)
        append(call, made, call.invoke(function, *given))

    iterate(call, rows, apply).finish()
    if call.machine.journal.since(start):  # which happens only when it is read
        call.machine.journal.go_back(start)
        raise NotKnown
    made.counted_by = tuple(map(extent_of, wholes[:1]))
    return lazy(made, *wholes)


@model("itertools", "islice")
def first_few(call: Invocation) -> Items:
    made, stop = copied(call, call.need(0), ITERATOR), call.need(1)
    if len(call.args) != 2 or type(stop.fact) is not int:
        return Items(ITERATOR, [], any_item(call, made), repeats=True)
    is_cut = stop.fact <= (len(made.items) if made.count is None else made.count)
    count, counted_by = (stop.fact, (Extent(stop),)) if is_cut else (made.count, made.counted_by)
    return Items(ITERATOR, made.items[: stop.fact], made.rest, count, counted_by, made.repeats)


@model("itertools", "count")
def count(call: Invocation) -> Items:
    if any(type(each.fact) is not int for each in call.given):
        raise NotKnown
    return Items(ITERATOR, [], call.made(number(int)), ENDLESS, repeats=True)


@model("itertools", "cycle")
def cycle(call: Invocation) -> Items:
    held = copied(call, call.need(0), ITERATOR)
    return Items(ITERATOR, [], any_item(call, held), ENDLESS if held.count else None, repeats=True)


@model("itertools", "repeat")
def repeated(call: Invocation) -> Items:
    times = call.get(1, "times")
    count = ENDLESS if times is None else max(times.fact, 0) if type(times.fact) is int else None
    return Items(ITERATOR, [], call.need(0), count, (Extent(times),) if times else (), True)


@model("itertools", "chain")
def one_after_another(call: Invocation) -> Items:
    made = Items(ITERATOR, [])
    for whole in call.args:
        made = chained(call, made, copied(call, whole, ITERATOR))
    return lazy(made, *call.args)


@model("itertools", "product")
def combinations(call: Invocation) -> Items:
    parts = [copied(call, whole, ITERATOR) for whole in call.args]
    anys = [any_item(call, part) for part in parts]
    if call.kwargs or not all(part.count for part in parts):
        raise NotKnown
    rows = itertools.product(*(part.items for part in parts))
    listed = MAX_LISTED if all(part.is_whole for part in parts) else 0
    items = [call.pair(*row) for row in itertools.islice(rows, listed)]
    count, rest = math.prod(part.count or 0 for part in parts), call.pair(*filter(None, anys))
    return Items(ITERATOR, items, rest, count, (), all(part.repeats for part in parts))


@model("itertools", "pairwise")
def pairwise(call: Invocation) -> Items:
    held = copied(call, call.need(0), ITERATOR)
    if not held.is_whole:
        raise NotKnown
    pairs = [call.pair(*pair) for pair in itertools.pairwise(held.items)]
    return lazy(Items(ITERATOR, pairs), call.need(0))
