"""Finds nodes, not leaves, in the values that were at hand when an error was raised."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.inspection import Inspection
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.pytree_frames import treedefs_in
from jaxexplain._replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Instance,
    Items,
    Library,
    parts,
)
from jaxexplain._source import forms
from jaxexplain._source.frames import Frame
from jaxexplain._source.site import Site
from jaxexplain._values.trees import Place, Walker, is_node, rebuild

MAX_FOUND = 50_000
MAX_REPLAYED = 500


def whole(value: Value, call: Call | None = None, role: Role = Role.LEAF) -> Suspect:
    """An argument or a result, as the root of a search."""
    return Suspect.at(Place(value.value), role, value, call, True)


def given_to_jax(evidence: Evidence, *, enclosing: bool = False) -> Iterator[Suspect]:
    """The arguments and the result of the failing calls and, if asked, of those round them."""
    if isinstance(evidence, Inspection):
        yield whole(evidence.root, evidence.taker)
    calls = evidence.failing_calls
    for call in [*calls, *(c for c in reversed(evidence.calls) if c.entered and enclosing)]:
        arguments = call.handed_on or [*spread_arguments(call), *call.arguments]
        yield from (whole(a, call) for a in arguments if a.value is not UNKNOWN)
    if result := evidence.result:
        yield whole(result, next(c for c in reversed(calls) if c.functions), Role.RESULT)


def on_the_line(site: Site | None) -> Iterator[Suspect]:
    """The variables that an expression reads."""
    for name in site.walk(forms.Name) if site else ():
        if name.value is not UNKNOWN:
            yield whole(Value(name.text, name.value, name))


def flattened_by_jax(evidence: Evidence) -> Iterator[Suspect]:
    """The structures that JAX's frames hold, with UNKNOWN for each leaf."""
    for frame in reversed(evidence.below):
        for treedef in treedefs_in(frame) if frame.is_jax else ():
            tree = attempt(rebuild, treedef, [UNKNOWN] * treedef.num_leaves)
            yield whole(Value("tree", tree))


def find_nodes(roots: Iterable[Suspect], wanted: Callable[[Any], bool]) -> list[Suspect]:
    """The outermost values that are `wanted`, in all of the roots."""
    walker, found, seen = Walker(), [], set()
    for root in roots:
        if id(root.value) in seen:
            continue
        seen.add(id(root.value))
        for place in walker.find(root.value, wanted):
            found.append(Suspect.at(place, root.role, root.root, root.call, True))
            if len(found) >= MAX_FOUND:
                return found
    return found


def one_of_each_class(tree: Any) -> list[Place]:
    """The first instance of each class of node but dict, list and tuple, nested ones too."""
    first: dict[type, Place] = {}
    tops = [Place(tree)]

    def is_new(value: Any) -> bool:
        return type(value) not in (dict, list, tuple, type(None), *first) and is_node(value)

    walker = Walker()
    for top in tops:
        if is_new(top.value):
            first[type(top.value)] = top
        for place in walker.find(top.value, is_new):
            for step in place.lineage()[1:2]:
                step.parent = top
            first[type(place.value)] = place
            tops.append(place)
    return list(first.values())


def replayed_parts(gone: Value, call: Call | None) -> Iterator[tuple[Suspect, Any]]:
    """An argument that is no longer alive, and all its parts, each with the replay's fact."""
    pending = [(Place(UNKNOWN), gone.hop)] if gone.hop else []
    for place, hop in pending:
        yield Suspect.at(place, Role.LEAF, gone, call, True), hop.fact
        if len(pending) < MAX_REPLAYED:
            pending += [(Place(UNKNOWN, place, key), part) for key, part in parts(hop.fact)]


def class_of(fact: Any) -> type:
    """The class that a fact of the replay stands for, or `object`. NumPy's is for any array."""
    if type(fact) is Array:
        return float if fact.library is Library.PYTHON else np.ndarray
    if type(fact) in CONSTANTS:
        return type(fact)
    return (type(fact) in (Items, Entries, Instance) and fact.cls) or object


def call_behind(evidence: Evidence, frame: Frame) -> Call | None:
    """The user's call that a frame is running for."""
    users = [each for each in evidence.stack[: evidence.stack.index(frame) + 1] if each.is_users]
    return next((call for call in evidence.calls if users and call.site is users[-1].site), None)


def spread_arguments(call: Call) -> list[Value]:
    """The `trees` of `tree.map(f, *trees)`."""
    given = [site.form for site in getattr(call.site and call.site.form, "args", ())]
    sites = [form.value for form in given if isinstance(form, forms.Starred)]
    return [Value(site.brief, site.value, site) for site in sites if site.value is not UNKNOWN]
