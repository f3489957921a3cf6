"""A static argument cannot be hashed."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

from jaxexplain._diagnosis import Culprit
from jaxexplain._evidence.arrays import is_array
from jaxexplain._evidence.calls import Argument, Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.kinds import describe, with_article
from jaxexplain._evidence.nodes import culprit_at
from jaxexplain._evidence.records import fields_of, parts_of
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.trees import Key, Place, is_node
from jaxexplain._guard import UNKNOWN
from jaxexplain._objects import class_attribute
from jaxexplain._origins.definitions import function_definition
from jaxexplain._origins.field_uses import concrete_use_of_parameter
from jaxexplain._rules.blame import site_of
from jaxexplain._rules.finding import Finding, Proof, Remedy, rule
from jaxexplain._rules.pytrees._freezing import as_tuple, no_longer_static
from jaxexplain._rules.pytrees._hashable import make_hashable
from jaxexplain._rules.static import is_hashable

MAX_DEPTH = 12
MAX_SHOWN = 4


@rule("unhashable-static")
def unhashable_static(evidence: Evidence) -> Finding | None:
    if "hashable" not in evidence.message or evidence.raised_by_user:
        return None
    suspects = [
        Suspect(place, Role.LEAF, argument, call, True)
        for call in evidence.failing_calls[:2]
        for argument in _static_arguments(evidence, call)
        for place in _unhashable_parts(Place(argument.value), MAX_DEPTH)
    ][:MAX_SHOWN]
    if not suspects:
        return _of_a_temporary(evidence)
    first = suspects[0]
    fixes = [make_hashable(suspect) for suspect in suspects]
    edits = [edit for fix in fixes for edit in fix.edits] if all(f.edits for f in fixes) else []
    return Finding(
        f"`{first.root.name}` is static, so JAX has to hash it, and "
        f"{_what(first.value)} cannot be hashed.",
        [culprit_at(suspect, f"is {describe(suspect.value)}") for suspect in suspects],
        [dataclasses.replace(fixes[0], edits=edits)],
        site_of(first),
    )


def _what(value: Any) -> str:
    return "an array" if is_array(value) else with_article(f"`{type(value).__name__}`")


def _static_arguments(evidence: Evidence, call: Call) -> list[Argument]:
    given = [a for a in call.arguments if a.value is not UNKNOWN]
    if call.package == "jax":
        return [a for a in given if call.is_transformed and call.is_static(a)]
    if "static" not in evidence.message:
        return []
    if call.package == "equinox":  # whatever is not an array is static
        found = (evidence.walker.find(a.value, _is_static_and_unhashable) for a in given)
        return [
            Argument(a.name + place.suffix, place.value, None if place.parent else a.site)
            for a, places in zip(given, found, strict=True)
            for place in places
        ]
    named = [a for a in given if f"{type(a.value).__name__}'>" in evidence.message]
    return named if len(named) == 1 else []


def _is_static_and_unhashable(value: Any) -> bool:
    return not (is_node(value) or is_array(value) or is_hashable(value))


def _unhashable_parts(place: Place, depth: int) -> list[Place]:
    """The innermost values that keep this one from being hashed."""
    value = place.value
    if is_hashable(value):
        return []
    if not depth or class_attribute(type(value), "__hash__") is None or is_array(value):
        return [place]
    fields = {} if isinstance(value, tuple) else fields_of(value)
    parts = [(Key(name, True), item) for name, item in fields.items() if name[0] != "_"]
    found: list[Place] = []
    for key, item in (parts or parts_of(value))[:1000]:
        if len(found) < MAX_SHOWN:
            found += _unhashable_parts(Place(item, place, key), depth - 1)
    return found or [place]


def _of_a_temporary(evidence: Evidence) -> Finding | None:
    """The value is gone with jit's C++ frame, but the message has its type."""
    call = evidence.call
    named = re.search(r"Non-hashable static.*?<class '(?:[\w.<>]*\.)?(\w+)'>", evidence.message)
    unknown = (
        [a for a in call.arguments if call.is_static(a) and a.value is UNKNOWN] if call else []
    )
    if not (call and named and len(unknown) == 1):
        return None
    (argument,), kind = unknown, named[1]
    site = argument.site
    if kind == "list":
        fix = Remedy("make it a tuple.", "tuple(...)", [as_tuple(site)] if site else [])
    elif kind in ("ndarray", "ArrayImpl") or kind.endswith("Tracer"):
        kind, definition = "array", function_definition(call.wraps, call.site)
        if definition and not concrete_use_of_parameter(definition, argument.name):
            summary = f"remove `{argument.name}` from the static arguments, so that it is traced."
            fix = Remedy(summary, edits=no_longer_static(call, argument))
        else:
            fix = Remedy("pass a Python number or a tuple.", "tuple(array.tolist())")
    else:
        fix = Remedy("make it hashable: a frozen dataclass (`frozen=True`) or a tuple throughout.")
    return Finding(
        f"`{argument.name}` is static, so JAX has to hash it, and it cannot be hashed.",
        [Culprit(argument.name, f"is {with_article(kind)}")],
        [fix],
        site,
        proof=Proof.PRESENT,
    )
