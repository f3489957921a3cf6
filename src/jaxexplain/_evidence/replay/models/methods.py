"""The methods of Python's strings, lists and dicts."""

from __future__ import annotations

import string
from collections.abc import Callable
from typing import Any

from jaxexplain._evidence.replay.arrays import check_number
from jaxexplain._evidence.replay.containers import get_item
from jaxexplain._evidence.replay.expressions import computed
from jaxexplain._evidence.replay.facts import CONSTANTS, Entries, Hop, How, Instance, Items, Native
from jaxexplain._evidence.replay.instances import picked
from jaxexplain._evidence.replay.invocation import Invocation, M, model
from jaxexplain._evidence.replay.loops import add_item, iterate
from jaxexplain._evidence.replay.models.builtins import BUILTINS, copied, update_entries
from jaxexplain._jax.operations.table import NotKnown, derived
from jaxexplain._values.trees import Key


def method(cls: type, names: str) -> Callable[[M], M]:
    """It may be called unbound, as `dict.update(other, ...)`, on what is no plain container."""

    def register(run: M) -> M:
        def checked(call: Invocation) -> Any:
            held = Entries if cls is dict else Items if cls is list else cls
            if type(call.need(0).fact) is not held or type(call.callee.fact) is not Native:
                raise NotKnown
            return run(call)

        model(f"{BUILTINS}.{cls.__name__}", names)(checked)
        return run

    return register


@method(str, "format")
def formatted(call: Invocation) -> Hop:
    fields = computed(lambda text: [*string.Formatter().parse(text)], call.args[0])
    specs = [(n, spec) for _, n, spec, _ in fields if n is not None]
    for position, (name, spec) in enumerate(specs, 1):
        given = call.get(int(name) + 1 if name.isdigit() else None if name else position, name)
        if given and spec[-1:] in ("f", "e", "g", "%"):
            check_number(given)
    return call.unknown()


@method(str, "lower upper strip startswith endswith split")
def on_text(call: Invocation) -> Any:
    if call.kwargs:
        raise NotKnown
    result = computed(getattr(str, call.callee.fact.name), *call.args)
    return Items(list, [*map(call.made, result)]) if type(result) is list else result


@method(list, "append")
def append(call: Invocation) -> None:
    item = call.need(1)
    add_item(call.machine, call.args[0].fact, call.made(item.fact, item, how=How.NAMED))


@method(list, "extend")
def extend(call: Invocation) -> None:
    iterate(call, call.need(1), lambda item: add_item(call.machine, call.args[0].fact, item))


@method(list, "pop insert reverse")
def shift(call: Invocation) -> Hop | None:
    whole, name, at = call.args[0], call.callee.fact.name, call.option(1, "", -1)
    held, machine = whole.fact, call.machine
    is_there = name != "pop" or (type(at) is int and -len(held.items) <= at < len(held.items))
    if not (held.is_whole and type(at) is int and is_there):
        return rearrange(call)
    machine.appended += held, held  # more than once, so that skipped rounds leave no count
    taken = picked(call, whole, Key(at), held.items.pop(at)) if name == "pop" else None
    if name == "insert":
        held.items.insert(at, call.need(2))
    elif name == "reverse":
        held.items.reverse()
    held.count = len(held.items)
    return taken


@method(list, "remove clear sort")
def rearrange(call: Invocation) -> Hop:
    held = call.args[0].fact
    held.items, held.count = [call.unknown(*held.items[:2], *call.given)], None
    return call.unknown()


@method(dict, "items values keys")
def view(call: Invocation) -> Items:
    whole, name = call.args[0], call.callee.fact.name
    rows = []
    for key, value in whole.fact.entries.items():
        pair = call.made(key, whole), picked(call, whole, Key(key), value)
        rows.append(call.pair(*pair) if name == "items" else pair[name == "values"])
    return Items(type({}.values()), rows, None if whole.fact.is_open else derived(len(rows), ()))


@method(dict, "get pop setdefault")
def look_up(call: Invocation) -> Hop:
    whole, key, name = call.args[0], call.need(1), call.callee.fact.name
    if type(key.fact) not in CONSTANTS or (
        whole.fact.is_open and key.fact not in whole.fact.entries
    ):
        whole.fact.is_open |= name != "get"
        raise NotKnown
    if key.fact in whole.fact.entries:
        found = get_item(call, whole, key)
        if name == "pop":
            del whole.fact.entries[key.fact]
        return found
    default = call.get(2) or call.made(None)
    if name == "setdefault":
        whole.fact.entries[key.fact] = default
    return default


@method(dict, "update")
def update(call: Invocation) -> None:
    update_entries(call, call.args[0].fact, call.args[1:])


@method(dict, "copy")
@method(list, "copy")
@model("copy", "copy deepcopy")
def duplicate(call: Invocation) -> Hop:
    whole = call.need(0)
    fact = whole.fact
    if type(fact) is Entries:
        fact = Entries(dict(fact.entries), fact.is_open, fact.cls)
    elif type(fact) is Items:
        fact = copied(call, whole, fact.cls)
    elif type(fact) is Instance:
        fact = Instance(fact.cls, dict(fact.fields), fact.is_open, fact.state)
    return call.made(fact, whole, how=How.READ)
