"""An instance of a class that has since been defined again is still in use."""

from __future__ import annotations

import sys
from itertools import chain
from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.nodes import find_nodes, flattened_by_jax, given_to_jax
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.pytree_errors import Complaint, classes_named_twice
from jaxexplain._rules.blame import site_of
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._values.kinds import Kind
from jaxexplain._values.objects import attribute, is_a
from jaxexplain._values.records import is_users_class
from jaxexplain._values.registry import is_node_class
from jaxexplain._values.trees import is_node, type_of


@rule("stale-class")
def stale_class(evidence: Evidence) -> Finding | None:
    stale = _unregistered_predecessor(evidence)
    consequence = "Only the new class is registered as a pytree."
    if stale is None:
        stale, consequence = _twin(evidence), "To JAX the two are different types."
    if stale is None:
        return None
    cls = type_of(stale.value)
    name = cls.__name__
    if "<locals>" in cls.__qualname__:
        maker = cls.__qualname__.split(".<locals>")[-2].lstrip(".")
        message = f"Each call of `{maker}` defines a new class `{name}`. {consequence}"
        fixes = [Candidate(f"move the definition of `{name}` out of `{maker}`, to module level.")]
    else:
        message = f"`{name}` has been defined again since this instance was made. {consequence}"
        old = stale.root.written + stale.place.suffix
        fields = f"{old}._asdict()" if issubclass(cls, tuple) else f"vars({old})"
        fixes = [
            Candidate(
                "create the instance again from the new class. In a notebook, re-run the "
                "cells that make it, and those that jit functions of it."
            ),
            Candidate("keep its values, and copy them into the new class.", f"{name}(**{fields})"),
        ]
    culprit = Blame(stale, f"an instance of an earlier `{name}`")
    return Finding(message, [culprit], fixes, site_of(stale), proof=Proof.ROOT)


def _successor(evidence: Evidence, cls: type) -> type | None:
    """The other class that now goes by the name of `cls`."""
    namespaces = [f.globals for f in evidence.user_frames if f.module == cls.__module__]
    top, *inner = cls.__qualname__.split(".")
    module = sys.modules.get(cls.__module__)
    found = namespaces[0].get(top, UNKNOWN) if namespaces else attribute(module, top)
    for name in inner:
        found = attribute(found, name)
    is_namesake = is_a(found, type) and found.__qualname__ == cls.__qualname__
    return found if is_namesake and found is not cls else None


def _unregistered_predecessor(evidence: Evidence) -> Suspect | None:
    rejected = evidence.rejected(Kind.INSTANCE, Kind.SUBCLASS, roles=(Role.LEAF, Role.RESULT))
    for suspect in rejected[:1]:
        successor = _successor(evidence, type(suspect.value))
        if successor and is_node_class(successor):
            return suspect
    return None


def _twin(evidence: Evidence) -> Suspect | None:
    """Of two classes with one name in the trees that were compared, a node of the earlier."""
    compares = evidence.failing_calls and Complaint.STRUCTURE.is_in(evidence.message)
    repeated = classes_named_twice(evidence.message) if compares else set()
    if not repeated:
        return None

    def is_named_twice(value: Any) -> bool:
        cls = type_of(value)
        return cls.__name__ in repeated and is_node(value) and is_users_class(cls)

    first: dict[type, Suspect] = {}
    roots = chain(given_to_jax(evidence), flattened_by_jax(evidence))
    for suspect in find_nodes(roots, is_named_twice):
        first.setdefault(type_of(suspect.value), suspect)
    names = [(cls.__module__, cls.__qualname__) for cls in first]
    twins = [cls for cls, name in zip(first, names, strict=True) if names.count(name) > 1]
    replaced = [cls for cls in twins if _successor(evidence, cls)]
    return first[(replaced or twins)[0]] if twins else None
