"""The methods of Python's strings, lists and dicts."""

from __future__ import annotations

import string
from collections.abc import Callable
from typing import TypeVar

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._replay.arrays import check_number
from jaxexplain._replay.containers import append, delete_item, get_item, lazy, lose, set_item
from jaxexplain._replay.facts import (
    CONSTANTS,
    Entries,
    Extent,
    Fact,
    Hop,
    How,
    Instance,
    Items,
    Native,
    NotKnown,
    Unknown,
    holder,
    parts,
)
from jaxexplain._replay.instances import picked
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.models.builtins import BUILTINS, copied, updated
from jaxexplain._replay.operators import computed
from jaxexplain._replay.statements import extend
from jaxexplain._replay.trees import like
from jaxexplain._values.cheap import is_cheap
from jaxexplain._values.objects import defines
from jaxexplain._values.trees import Key

S = TypeVar("S", str, Items, Entries)
Method = Callable[[Invocation, S, str], Fact | Hop]  # the call, `self`, and the method's name
_VIEW: type = type({}.values())


def method(cls: type, kind: type[S], names: str) -> Callable[[Method[S]], Method[S]]:
    def register(run: Method[S]) -> Method[S]:
        def checked(call: Invocation) -> Fact | Hop:
            # It may be called unbound, as `dict.update(other, ...)`, on what is no plain container.
            if type(call.callee.fact) is not Native:
                lose(call, call.need(0), *call.given[1:])
                raise NotKnown
            return run(call, call.known(0, kind), call.callee.fact.name)

        model(f"{BUILTINS}.{cls.__name__}", names)(checked)
        return run

    return register


@method(str, str, "format")
def formatted(call: Invocation, text: str, name: str) -> Hop:
    fields = attempt(list, string.Formatter().parse(text)) if is_cheap(None, [text]) else UNKNOWN
    if fields is UNKNOWN:
        raise NotKnown
    specs = [(n, spec) for _, n, spec, _ in fields if n is not None]
    for position, (field, spec) in enumerate(specs, 1):
        given = call.get(int(field) + 1 if field.isdigit() else None if field else position, field)
        if given and spec[-1:] in ("f", "e", "g", "%"):
            check_number(given)
    return call.unknown()


@method(str, str, "lower upper strip startswith endswith split")
def on_text(call: Invocation, text: str, name: str) -> Fact:
    if call.kwargs:
        raise NotKnown
    result: object = computed(getattr(str, name), *call.args)
    return Items(list, [*map(call.made, result)]) if type(result) is list else result  # type: ignore[return-value]


@method(list, Items, "append")
def add(call: Invocation, held: Items, name: str) -> None:
    append(call, held, call.made(call.need(1).fact, call.need(1), how=How.NAMED))


@method(list, Items, "extend")
def add_all(call: Invocation, held: Items, name: str) -> None:
    extend(call, held, call.need(1))


@method(list, Items, "pop insert reverse clear remove sort")
def rearrange(call: Invocation, held: Items, name: str) -> Hop | None:
    whole, at, items = call.args[0], call.option(1, "", -1), [*held.items]
    is_placed = held.is_whole and type(at) is int and name not in ("remove", "sort")
    if (
        type(at) is not int
        or not is_placed
        or (name == "pop" and not -len(items) <= at < len(items))
    ):
        lose(call, whole, *call.args[2:])
        raise NotKnown
    result = getattr(items, name)(*[at] * (name in ("pop", "insert")), *call.args[2:])
    call.machine.change(call, held, Items(list, items))
    return picked(call, whole, Key(at), result) if name == "pop" else None


@method(dict, Entries, "items values keys")
def view(call: Invocation, held: Entries, name: str) -> Items:
    whole, rows = call.args[0], []
    if held.is_open:
        raise NotKnown
    for key, value in held.entries.items():
        pair = call.made(key, whole), picked(call, whole, Key(key), value)  # type: ignore[arg-type]
        rows.append(call.pair(*pair) if name == "items" else pair[name == "values"])
    return lazy(Items(_VIEW, rows, counted_by=(Extent(whole),)), whole)


@method(dict, Entries, "get pop setdefault")
def look_up(call: Invocation, held: Entries, name: str) -> Hop:
    whole, key = call.args[0], call.need(1)
    if type(key.fact) not in CONSTANTS or (held.is_open and key.fact not in held.entries):
        if name != "get":
            lose(call, whole, *call.args[2:])
        return call.unknown()
    if key.fact in held.entries or (name == "pop" and not call.args[2:]):
        found = get_item(call, whole, key)
        if name == "pop":
            delete_item(call, whole, key)
        return found
    default = call.get(2) or call.made(None)
    if name == "setdefault":
        set_item(call, whole, key, default)
    return default


@method(dict, Entries, "update")
def update(call: Invocation, held: Entries, name: str) -> None:
    call.machine.change(call, held, updated(call, held, call.args[1:]))


@method(dict, Entries, "copy")
def copy_of_dict(call: Invocation, held: Entries, name: str) -> Hop:
    return duplicate(call)


@method(list, Items, "copy")
def copy_of_list(call: Invocation, held: Items, name: str) -> Items:
    return copied(call, call.args[0], list)


@model("copy", "copy")
def duplicate(call: Invocation) -> Hop:
    whole = call.need(0)
    held = holder(whole.fact)
    if type(whole.fact) is Unknown or (type(held) is Instance and defines(held.cls, "__copy__")):
        raise NotKnown
    return call.made(held.copy() if held else whole.fact, whole, how=How.READ)


@model("copy", "deepcopy")
def duplicate_all(call: Invocation) -> Hop:
    copies: dict[int, Hop] = {}

    def deep(hop: Hop) -> Hop:
        held = holder(hop.fact)
        if held is None:
            return (
                call.unknown(call.callee, label=len(copies)) if type(hop.fact) is Unknown else hop
            )
        if id(held) not in copies:
            if (
                getattr(held, "rest", None)
                or defines(held.cls, "__deepcopy__")
                or len(copies) > 200
            ):
                raise NotKnown
            made = held.copy()
            copies[id(held)] = call.made(made, hop, how=How.READ)
            if type(held) is not Instance or not held.recipe:
                made.take(like(held, {key: deep(part) for key, part in parts(held)}))  # type: ignore[arg-type]
        return copies[id(held)]

    return deep(call.need(0))
