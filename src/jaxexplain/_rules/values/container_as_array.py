"""A whole pytree is used as if it were one array."""

from __future__ import annotations

from itertools import islice

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._edits.templates import arguments_of
from jaxexplain._evidence.calls import CONVERTERS, JOINERS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame
from jaxexplain._rules.conversion import short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.values._leafwise import TREES, as_one_vector, map_arithmetic, map_call
from jaxexplain._rules.values._sequences import is_meant_as_array
from jaxexplain._source.variables import target_of
from jaxexplain._values.arrays import array_type
from jaxexplain._values.kinds import Kind, describe, kind_of
from jaxexplain._values.trees import leaves

_OF_A_WHOLE = (
    "sum",
    "mean",
    "max",
    "min",
    "std",
    "var",
    "norm",
    "dot",
    "vdot",
    "inner",
    "allclose",
)


@rule("container-as-array", is_symptom=True, check="that you meant these leaves, and no others")
def container_as_array(evidence: Evidence) -> Finding | None:
    rejected = evidence.rejected(*TREES, roles=(Role.OPERAND, Role.ELEMENT))
    suspects = [s for s in rejected if s.kind is Kind.CONTAINER or not is_meant_as_array(s)]
    if not suspects:
        return None
    first = suspects[0]
    message = f"`{first.path}` is a whole pytree, and {first.user} needs one array."
    return blame(suspects, message, _fixes(evidence, first), what=_outline)


def _outline(suspect: Suspect) -> str:
    if suspect.kind is not Kind.SEQUENCE:
        return describe(suspect.value)
    parts = ", ".join(describe(item) for item in suspect.value[:3])
    return f"{describe(suspect.value)} ({parts}{', ...' if len(suspect.value) > 3 else ''})"


def _fixes(evidence: Evidence, suspect: Suspect) -> list[Candidate | None]:
    name, call, site = short_name(suspect), suspect.call, evidence.site
    tree_map, rows = ref("jax.tree.map"), suspect.root.site
    if call and call.name in CONVERTERS + JOINERS and suspect.role is Role.ELEMENT:
        join = ref(f"jax.numpy.{'stack' if call.name in CONVERTERS else call.name}")
        code = f"{tree_map}(lambda *xs: {join}(xs), *{rows.code if rows else suspect.name})"
        is_plain = call.direct and site and rows and len(arguments_of(site)) == 1
        edits = [replace(site, code)] if site and is_plain else []
        return [Candidate("join them leaf by leaf, into one pytree of arrays.", code, edits)]
    if fix := _unpack(suspect) or (site and (as_one_vector(site) or map_arithmetic(site))):
        return [fix]
    path = next((name + leaf.suffix for leaf in leaves(suspect.value)), None)
    pick = Candidate(f"use the array in it that you meant, such as `{path}`.") if path else None
    if call and (mapped := map_call(call)):
        return [mapped, pick]
    if not (call and call.name in _OF_A_WHOLE and _is_all_floats(suspect)):
        return [pick]
    flatten = Candidate(
        "to take all its leaves together, join them into one vector.",
        f"vector, unravel = {ref('jax.flatten_util.ravel_pytree')}({name})",
    )
    return [flatten, pick]


def _is_all_floats(suspect: Suspect) -> bool:
    """As parameters and gradients are. A batch or a state is not one vector."""
    found = [array_type(leaf.value) for leaf in islice(leaves(suspect.value), 1000)]
    return all(each and each.has(np.inexact) for each in found)


def _unpack(suspect: Suspect) -> Candidate | None:
    """A function returned several values, and the caller took them for one."""
    calls = [site for site in suspect.expressions if site.called]
    if not calls or type(suspect.value) is not tuple:
        return None
    summary = f"`{calls[0].brief}` returns {len(suspect.value)} values: unpack them."
    if any(site.argument(None, "mutable") for site in calls):
        summary += (
            " Flax's `apply` returns a pair for any `mutable` but `mutable=False`, even `[]`."
        )
    target = target_of(calls[0])
    if not (target and target.name):
        return Candidate(summary, f"{calls[0].code}[0]")
    names = target.name + ", _" * (len(suspect.value) - 1)
    is_first = [i for i, item in enumerate(suspect.value) if kind_of(item) is Kind.ARRAY] == [0]
    check = "that the first value is the one you mean, and that the others can be dropped"
    return Candidate(
        summary, f"{names} = {calls[0].code}", [replace(target, names)] * is_first, check=check
    )
