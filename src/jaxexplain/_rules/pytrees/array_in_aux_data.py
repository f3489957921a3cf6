"""An array sits in a node's static data."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

import jax
import numpy as np

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.field_uses import concrete_use
from jaxexplain._evidence.nodes import (
    class_of,
    find_nodes,
    flattened_by_jax,
    given_to_jax,
    on_the_line,
    replayed_parts,
    whole,
)
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.pytree_errors import Complaint
from jaxexplain._jax.pytree_frames import refused_by_nnx
from jaxexplain._libraries.pytree_classes import as_nnx_data
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.pytrees._field_split import AS_DATA, to_data
from jaxexplain._values.arrays import is_array, is_tracer
from jaxexplain._values.callees import callee_of
from jaxexplain._values.kinds import describe
from jaxexplain._values.objects import class_attribute, is_a
from jaxexplain._values.records import declared_fields, fields_of, parts_of
from jaxexplain._values.static_fields import static_fields
from jaxexplain._values.trees import Key, Place, is_node, static_data, type_of

_COMPARED = "which JAX has to compare with `==` and hash"
_ESCAPED = "so a tracer escaped in it from the function that made it"


@rule("array-in-aux-data", explains=["leaked-tracer"])
def array_in_aux_data(evidence: Evidence) -> Finding | None:
    if refused := refused_by_nnx(evidence.below):
        return _in_nnx(evidence, *refused)
    is_leak = evidence.error_is("jax.errors.UnexpectedTracerError")
    is_traced_comparison = (
        evidence.error_is("jax.errors.TracerBoolConversionError") and len(evidence.below) > 3
    )
    compares = evidence.failing_calls and Complaint.STATIC_COMPARISON.is_in(evidence.message)
    if not (is_leak or is_traced_comparison or compares) and evidence.has_failed:
        return None
    wanted = is_tracer if is_leak else _is_real_array

    def has_one(node: Any) -> bool:
        is_custom = type(node) not in (dict, list, tuple) and is_node(node)
        return is_custom and bool(_compared(static_data(node), wanted))

    nearby = on_the_line(evidence.site if is_leak else None)
    suspects = find_nodes(chain(given_to_jax(evidence), nearby), has_one)
    suspects = suspects or find_nodes(flattened_by_jax(evidence), has_one)
    if not suspects:
        return _in_a_temporary(evidence) if compares else None
    first, node = suspects[0], PytreeClass(type_of(suspects[0].value), evidence.site)
    if first.call is None and first.site is None:  # only JAX's own frames hold it
        first = whole(Value(node.name, first.value))
    named = static_fields(first.value) or node.unpacked(static_data(first.value))
    names = [name for name, value in named.items() if _compared(value, wanted)]
    places = [Place(named[name], first.place, Key(name, True)) for name in names[:3]]
    fields = [Suspect.at(place, first.role, first.root, first.call, True) for place in places]
    array, inside = (
        _compared(static_data(first.value), wanted)[0],
        f"the static data of `{node.name}`",
    )
    culprits = [Blame(field, f"{describe(field.value)}, in {inside}") for field in fields]

    as_tuple = Candidate(
        "if it is a small constant, keep it static as a tuple. Each value compiles anew.",
        f"tuple({next(iter(names), 'array')}.tolist())",
    )
    fixes = [to_data(node, names), None if is_tracer(array) else as_tuple]
    # As a leaf it would be mapped over too, and a NumPy array was probably kept out on purpose.
    if (evidence.failing("tree.map") and is_a(array, np.ndarray)) or concrete_use(names, node.near):
        fixes.reverse()
    why = _ESCAPED if is_tracer(array) else _COMPARED
    return Finding(
        f"`{node.name}` keeps an array in its static data, {why}.",
        culprits
        or [Blame(first, f"{describe(first.value)} with {describe(array)} in its static data")],
        fixes,
        first.nearest[0],
        proof=Proof.ROOT,
    )


def _in_a_temporary(evidence: Evidence) -> Finding | None:
    """The argument is gone with jit's C++ frame, but the replay knows what it was made of."""
    call = evidence.call
    for gone in (
        (a for a in call.arguments if a.value is UNKNOWN) if call and not call.frame else ()
    ):
        classes = {part.keys: (part, class_of(fact)) for part, fact in replayed_parts(gone, call)}
        for keys, (_, cls) in classes.items():
            node = PytreeClass(cls, gone.site)
            # Where the replay cannot tell, the annotation does.
            declared = [f.name for f in declared_fields(cls) if f.type in (jax.Array, np.ndarray)]
            fields = [
                classes[at] for n in node.carried[1] if (at := (*keys, Key(n, True))) in classes
            ]
            arrays = [
                field
                for field, kind in fields
                if kind is np.ndarray or (kind is object and field.keys[-1].name in declared)
            ]
            if arrays:
                return Finding(
                    f"`{node.name}` keeps an array in its static data, {_COMPARED}.",
                    [Blame(array, "an array") for array in arrays[:3]],
                    [to_data(node, [array.keys[-1].name for array in arrays])],
                    gone.site,
                )
    return None


def _is_real_array(value: Any) -> bool:
    return is_array(value) and not is_a(value, np.generic)


def _compared(static: Any, wanted: Callable[[Any], bool]) -> list[Any]:
    """The arrays that `==` on static data reaches. A wrapper with its own `__eq__` hides them."""
    found, pending = [], [static]
    for value in pending:
        if wanted(value):
            found.append(value)
        elif len(pending) < 2_000 and _compares_by_parts(value):
            pending += [part for _, part in parts_of(value)] or fields_of(value).values()
    return found


def _compares_by_parts(value: Any) -> bool:
    if is_a(value, dict, list, tuple):
        return True
    callee = callee_of(class_attribute(type(value), "__eq__"))
    return bool(callee and not callee.is_users)


def _in_nnx(evidence: Evidence, module: Any, name: str, value: Any) -> Finding | None:
    if not Complaint.STATIC.is_in(evidence.message):
        return None
    node = PytreeClass(type(module), evidence.site)
    wrapper, edits = as_nnx_data(node, name, value)
    summary = f"mark it as data with `{wrapper}`."
    return Finding(
        f"NNX treats `{node.name}.{name}` as static, but it holds arrays or modules.",
        [Culprit(f"{node.name}.{name}", f"is {describe(value)}")],
        [Candidate(summary, f"self.{name} = {wrapper}(...)", edits, check=AS_DATA)],
    )
