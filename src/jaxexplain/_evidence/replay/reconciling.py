"""Holds what a replay believes of a value against the live object."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    PYTHON,
    Array,
    Entries,
    Function,
    Hop,
    Instance,
    Items,
    Native,
    Unknown,
)
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.operations.table import canonical, kind
from jaxexplain._values.arrays import array_type, is_array, is_number
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.objects import attribute, is_a
from jaxexplain._values.records import is_users_class
from jaxexplain._values.trees import Key

MAX_COMPARED = 400
Keys = tuple[Key, ...]


@dataclass
class Comparison:
    wrong: list[tuple[Keys, Any]] = field(default_factory=list)  # where, and what is there
    unknown: list[tuple[Keys, Any]] = field(default_factory=list)
    learned: dict[Hashable, Any] = field(default_factory=dict)


def compare(hop: Hop, live: Any) -> Comparison:
    found = Comparison()
    pending: list[tuple[Any, Any, Keys]] = [(hop.fact, live, ())]
    seen = set()
    for fact, real, keys in pending:
        if real is UNKNOWN or (id(fact), id(real)) in seen:
            continue
        seen.add((id(fact), id(real)))
        if type(fact) is Unknown:
            found.unknown.append((keys, real))
            found.learned[fact.token] = real
        elif (inside := _pairs(fact, real)) is None:
            found.wrong.append((keys, real))
        elif len(pending) < MAX_COMPARED:
            pending += [(part.fact, held, (*keys, key)) for key, part, held in inside]
    return found


def _pairs(fact: Any, live: Any) -> list[tuple[Key, Hop, Any]] | None:
    """The parts of a fact beside those of the object. None if the two differ at the top."""
    cls = type(fact)
    if cls is Array:
        return [] if _is_like(fact, live) else None
    if cls in CONSTANTS:
        return [] if type(live) is cls and (live == fact or live != live) else None
    if cls is Items:
        if fact.cls not in (list, tuple):
            return [] if not is_array(live) and type(live) not in CONSTANTS else None
        if not is_a(live, list, tuple):
            return [] if _is_a_librarys(live) else None
        base: Any = list if is_a(live, list) else tuple
        if fact.count not in (None, base.__len__(live)):
            return None
        held = base.__iter__(live)
        return [(Key(i), *pair) for i, pair in enumerate(zip(fact.items, held, strict=False))]
    if cls is Entries:
        if not is_a(live, dict):
            return [] if _is_a_librarys(live) else None
        items = [(Key(k), v, dict.get(live, k, UNKNOWN)) for k, v in fact.entries.items()]
        is_same = len(items) == dict.__len__(live) and all(i[2] is not UNKNOWN for i in items)
        return items if is_same or fact.is_open else None
    if cls is Instance:
        if fact.cls is None:
            return []
        # A library may put a subclass in the place of the user's, as Flax's `remat` does.
        if not (is_a(live, fact.cls) if fact.is_open else type(live) is fact.cls):
            return None
        if fact.is_open and not is_users_class(fact.cls) and fact.state is not None:
            return []  # a library's, whose settings are kept as they were given
        return [(Key(k, True), v, attribute(live, k)) for k, v in fact.fields.items()]
    return None if cls in (Function, Native) and not callable(live) else []


def _is_like(fact: Array, live: Any) -> bool:
    if not (is_array(live) or is_number(live)):
        return _is_a_librarys(live) or kind_of(live) is Kind.FOREIGN
    found = array_type(live)
    if found is None or found.shape != fact.type.shape:
        return False
    kinds = {kind(canonical(found.dtype)), kind(fact.type.dtype)}
    return len(kinds) == 1 or "?" in kinds or fact.library is PYTHON


def _is_a_librarys(live: Any) -> bool:
    """A library may keep a value in a box of its own, as NNX does with a parameter."""
    cls = type(live)
    return cls.__module__ != "builtins" and not is_array(live) and not is_users_class(cls)
