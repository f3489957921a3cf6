"""Holds what a replay believes of a value against the live object."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import jax

from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Fact,
    Function,
    Hop,
    Instance,
    Items,
    Library,
    Native,
    Unknown,
    Unnamed,
)
from jaxexplain._values.arrays import array_type, is_array, is_jax_array, is_number
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.objects import attribute, is_a
from jaxexplain._values.records import is_users_class
from jaxexplain._values.trees import Key

MAX_COMPARED = 400
Keys = tuple[Key, ...]
Pairs = list[tuple[Key, Hop, object]]


@dataclass
class Comparison:
    wrong: list[tuple[Keys, object]] = field(default_factory=list)  # where, and what is there
    unknown: list[tuple[Keys, object]] = field(default_factory=list)
    learned: dict[Hashable, object] = field(default_factory=dict)


def compare(hop: Hop, live: object) -> Comparison:
    found = Comparison()
    pending: list[tuple[Fact, object, Keys]] = [(hop.fact, live, ())]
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
        elif _is_vague(fact):
            found.unknown.append((keys, real))
        elif len(pending) < MAX_COMPARED:
            pending += [(part.fact, held, (*keys, key)) for key, part, held in inside]
    return found


def _is_vague(fact: Fact) -> bool:
    """An integer of any value, or a container that has been forgotten."""
    if type(fact) is Array:
        return fact.library is Library.PYTHON and fact.type.dtype.kind != "f"
    if type(fact) is Items:
        return fact.cls is list and fact.count is None
    return type(fact) is Entries and Unnamed(None) in fact.entries


def _pairs(fact: Fact, live: Any) -> Pairs | None:
    """The parts of a fact beside those of the object. None if the two differ at the top."""
    if type(fact) is Array:
        return [] if _is_like(fact, live) else None
    if type(fact) in CONSTANTS:
        return [] if type(live) is type(fact) and (live == fact or live != live) else None
    if type(fact) is Items:
        if fact.cls not in (list, tuple):
            return [] if not is_array(live) and type(live) not in CONSTANTS else None
        if not is_a(live, list, tuple):
            return [] if _is_a_librarys(live) else None
        base: Any = list if is_a(live, list) else tuple
        if fact.count not in (None, base.__len__(live)) or base.__len__(live) < len(fact.items):
            return None
        listed = enumerate(zip(fact.items, base.__iter__(live), strict=False))
        return [(Key(at), hop, item) for at, (hop, item) in listed]
    if type(fact) is Entries:
        if not is_a(live, dict):
            return [] if _is_a_librarys(live) else None
        items = [(Key(k), v, dict.get(live, k, UNKNOWN)) for k, v in fact.entries.items()]
        is_same = len(items) == dict.__len__(live) and all(i[2] is not UNKNOWN for i in items)
        return items if is_same or fact.is_open else None
    if type(fact) is Instance:
        if fact.cls is None:
            return []
        # A library may put a subclass in the place of the user's, as Flax's `remat` does.
        if not (is_a(live, fact.cls) if fact.is_open else type(live) is fact.cls):
            return None
        if fact.is_open and not is_users_class(fact.cls) and fact.state is not None:
            return []  # a library's, whose settings are kept as they were given
        return [(Key(k, True), v, attribute(live, k)) for k, v in fact.fields.items()]
    is_other = not callable(live) or (type(fact) is Function and is_users_class(type(live)))
    return None if type(fact) in (Function, Native) and is_other else []


def _is_like(fact: Array, live: object) -> bool:
    if not (is_array(live) or is_number(live)):
        return _is_a_librarys(live) or kind_of(live) is Kind.FOREIGN
    found = array_type(live)
    if (
        found is None
        or found.shape != fact.type.shape
        or (is_array(live) and kind_of(live) is not Kind.ARRAY)
    ):
        return False
    dtype = found.dtype if is_jax_array(live) else jax.dtypes.canonicalize_dtype(found.dtype)
    return bool(dtype == fact.type.dtype)


def _is_a_librarys(live: object) -> bool:
    """A library may keep a value in a box of its own, as NNX does with a parameter."""
    cls = type(live)
    return cls.__module__ != "builtins" and not is_array(live) and not is_users_class(cls)
