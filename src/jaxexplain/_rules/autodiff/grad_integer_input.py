"""Differentiating with respect to an integer or boolean leaf."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, set_keyword, set_option
from jaxexplain._edits.trees import recast
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import places_of, unshared
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.derivatives import refused_input, refuses_float_tangent, suggests_allow_int
from jaxexplain._libraries.lifted.differentiation import Differentiation, failed_differentiation
from jaxexplain._rules.blame import blame
from jaxexplain._rules.conversion import short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.functions import function_title
from jaxexplain._rules.remedies import MAX_PATCHED, as_advice
from jaxexplain._rules.static import filtered_transformation
from jaxexplain._source import forms
from jaxexplain._source.bindings import Field
from jaxexplain._source.functions import Function
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import traced_type
from jaxexplain._values.arrays import array_type
from jaxexplain._values.trees import leaves

_TAKE_INTEGERS = ("range", "one_hot", "take", "take_along_axis", "fori_loop", "arange")
_COUNTS = re.compile(
    r"(^|_)(n|num|steps?|count(er)?|epochs?|idx|index|indices|ids?|labels?|tokens?|size|dim|seed)(_|$)"
)


@rule("grad-integer-input", is_symptom=True, check="that this is the value to differentiate by")
def grad_integer_input(evidence: Evidence) -> Finding | None:
    is_refused = _is_discrete(refused_input(evidence.below))
    is_refused |= bool(evidence.failing("jvp")) and refuses_float_tangent(evidence.message)
    failed = failed_differentiation(evidence) if is_refused else None
    if failed is None:
        return None
    suspects = [
        Suspect.at(place, Role.LEAF, argument, failed.inner, proven=True)
        for argument in failed.inner.traced
        for place in evidence.walker.find(argument.value, _is_discrete)
    ]
    if not suspects:
        return None
    first = suspects[0]
    function = Function.of(failed.function, evidence.site)
    discrete = [s for s in suspects[:100] if _is_meant_discrete(s, function)]
    other = _other_argument(failed, suspects)
    filtered = filtered_transformation(suspects)
    if discrete:
        fixes = [filtered, other, _leave_out(discrete[0])]
    elif filtered and _has_floats(first.root) and type(first.value) is int:
        fixes = [filtered, _leave_out(first)]
    else:
        fixes = [_to_float(suspects), as_advice(other)]
    reason = "its gradient would be an empty float0 array, which no update can use"
    return blame(
        suspects,
        f"`{failed.title}` differentiates {function_title(failed.function, evidence.site)} with "
        f"respect to `{first.root.name}`, and "
        f"{f'`{first.path}`' if first.place.parent else 'that'} is {traced_type(first.value)}, "
        "not a float.",
        fixes,
        notes=[f"JAX suggests allow_int. That only hides the error: {reason}."]
        * (suggests_allow_int(evidence.message) and not (discrete and first.place.parent)),
    )


def _is_discrete(value: Any) -> bool:
    found = array_type(value) if value is not UNKNOWN else None
    return found is not None and not found.has(np.inexact)


def _is_meant_discrete(suspect: Suspect, function: Function | None) -> bool:
    """Whether it is a mask, a key, a counter or an index, which a float could not stand for."""
    names = [key.name for key in suspect.keys if type(key.name) is str]
    name = names[-1] if names else suspect.root.name
    if not (suspect.type and suspect.type.has(np.signedinteger)) or _COUNTS.search(name):
        return True
    uses = function.reads(name) if function else []
    if function and names:
        keys = function.site.module.walk(forms.Literal)
        uses += Field(function.site, name).reads + [k.parent for k in keys if k.literal == name]
    return any(map(_counts_or_indexes, uses))


def _counts_or_indexes(use: Site) -> bool:
    while use != use.statement:
        match use.parent.form:
            case forms.Call(called) if (use.parent.method or called.name) in _TAKE_INTEGERS:
                return True
            case forms.Subscript(_, key) if key == use:
                return True
        use = use.parent
    return False


def _other_argument(failed: Differentiation, suspects: Sequence[Suspect]) -> Candidate | None:
    """Where a whole argument is discrete: differentiate with respect to one that is not."""
    call, roots = failed.inner, {suspect.root for suspect in suspects}
    if failed.is_lifted or not call.is_transformed or any(map(_has_floats, roots)):
        return None
    kept = [a for a in call.traced if a not in roots]
    others = kept or [a for a in call.arguments if a.position is not None and _has_floats(a)][:1]
    if not others:
        return None
    positions = tuple(argument.position for argument in others)
    text = str(positions[0] if len(positions) == 1 else positions)
    made = failed.application
    return Candidate(
        f"differentiate with respect to `{others[0].name}`. `argnums` says which arguments, and "
        "is 0 unless it is given.",
        f"argnums={text}",
        [set_option(made, "argnums", text, 1)] if made and not kept else [],
    )


def _has_floats(argument: Value) -> bool:
    found = (array_type(place.value) for place in islice(leaves(argument.value), 1000))
    return any(each and each.has(np.inexact) for each in found)


def _leave_out(suspect: Suspect) -> Candidate:
    if not suspect.place.parent:
        return Candidate(
            f"differentiate with respect to the float values that `{suspect.path}` selects."
        )
    return Candidate(
        f"keep `{suspect.path}` out of what is differentiated: pass it as a separate argument, or "
        "make it a static field. If it is a quantity to be learnt, make it a float."
    )


def _to_float(suspects: Sequence[Suspect]) -> Candidate:
    """Each where it is made. A cast of the whole tree would take its counters and masks along."""
    edits = [*filter(None, map(_converted, suspects[:MAX_PATCHED]))]
    first = suspects[0]
    calls = first.root.origin.walk(forms.Call) if first.root.origin else ()
    parsed = next((call for call in calls if call.calls("json.load", "json.loads")), None)
    if parsed and all(suspect.root is first.root for suspect in suspects):
        summary = "have `json` read whole numbers as floats too."
        check = "that the file has no count or index that must stay an integer"
        return Candidate(summary, None, [set_keyword(parsed, "parse_int", "float")], check=check)
    return Candidate(
        f"make {'it a float' if len(suspects) == 1 else 'them floats'}.",
        f"{ref('jax.numpy.asarray')}({short_name(first)}, float)",
        edits if len(edits) == len(suspects) else [],
        check="that nothing needs it as an integer",
    )


def _converted(suspect: Suspect) -> Edit | None:
    made, present, wanted = places_of(suspect), traced_type(suspect.value), traced_type(0.0)
    is_literal = suspect.keys and made and made[-1].is_a(forms.Literal)
    made = made if is_literal else unshared(made)
    return recast(made[-1], present, wanted) if made and present and wanted else None
