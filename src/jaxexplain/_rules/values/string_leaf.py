"""A string, or an array of strings, is in traced data."""

from __future__ import annotations

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument
from jaxexplain._evidence.calls import CONVERTERS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.trail import origins_at
from jaxexplain._replay.facts import How
from jaxexplain._rules.blame import blame, refusal, static_advice_note
from jaxexplain._rules.conversion import converted, short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.static import filtered_transformation, static_field, whole_arguments_static
from jaxexplain._rules.values._equinox_leaves import for_equinox, is_in_model
from jaxexplain._rules.values._unused_entries import drop_unused
from jaxexplain._values.kinds import Kind
from jaxexplain._values.objects import is_a, package_of
from jaxexplain._values.strings import spells_numbers
from jaxexplain._values.trees import type_of

_PARSED = "that it is a quantity, and no code or name that is spelt with digits"


@rule("string-leaf", is_symptom=True)
def string_leaf(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.STRING)
    if not suspects:
        return None
    first, is_array = suspects[0], is_a(suspects[0].value, np.ndarray)
    what = "an array of strings" if is_array else "a string"
    notes = [static_advice_note(evidence, first)]
    if all(spells_numbers(suspect.value) for suspect in suspects[:100]):
        numbers = "numbers that were" if is_array else "a number that was"
        message = f"`{first.path}` is {what}: {numbers} never parsed."
        return blame(suspects, message, [_parse(suspects)], notes=notes)
    message = refusal(first, what)
    if unused := drop_unused(suspects):
        return blame(suspects, message, [unused], notes=notes)
    if is_array or first.role in (Role.OPERAND, Role.ELEMENT):
        return blame(suspects, message, [_encode(first), _leave_out(first)], notes=notes)
    if is_in_model(first) and package_of(type_of(first.place.lineage()[-2].value)) == "equinox":
        return blame(suspects, message, for_equinox(suspects), notes=notes)
    if any(fixes := [static_field(suspects), filtered_transformation(suspects)]):
        return blame(suspects, message, fixes, notes=notes)
    if static := whole_arguments_static(suspects):
        return blame(suspects, message, [static])
    return blame(suspects, message, [_leave_out(first), _encode(first)], notes=notes)


def _parse(suspects: list[Suspect]) -> Candidate:
    first, summary = suspects[0], "convert it to a number where it is read."
    if is_a(first.value, np.ndarray):
        return converted(suspects, summary, "{}.astype(float)", at_origin=True, check=_PARSED)
    if first.hop and (birth := first.hop.birth).how is How.FLAG:
        declared = first.call and first.call.site and origins_at(first.call.site)
        site = declared.site_of(birth) if declared else None
        default = site.argument(None, "default") if site else None
        is_whole = first.value.isdigit() and not (default and type(default.literal) is float)
        option = f"type={'int' if is_whole else 'float'}"
        is_open = site and site.method == "add_argument" and not site.argument(None, "type")
        edits = [add_argument(site, option)] if site and is_open else []
        return Candidate(f"give `{birth.label}` `{option}`.", edits=edits, check=_PARSED)
    if first.role is Role.ELEMENT:
        return Candidate(
            summary, f"{ref('numpy.array')}({short_name(first.container)}, dtype=float)"
        )
    return converted(suspects, summary, "float({})", check=_PARSED)


def _encode(suspect: Suspect) -> Candidate:
    summary = "encode it as an integer, and keep the table of names outside JAX."
    if is_a(suspect.value, np.ndarray) or suspect.role is Role.ELEMENT:
        name = short_name(suspect.container if suspect.role is Role.ELEMENT else suspect)
        return Candidate(
            summary, f"names, codes = {ref('numpy.unique')}({name}, return_inverse=True)"
        )
    return Candidate(f"if it has to vary with the data, {summary} An `enum.IntEnum` does both.")


def _leave_out(suspect: Suspect) -> Candidate | None:
    call = suspect.call
    if suspect.role is Role.RESULT:
        return Candidate("remove it from the result, and attach it outside the traced function.")
    if call and not call.direct and call.name in CONVERTERS:
        return Candidate("leave it out of the tree that is converted, or skip it in the function.")
    if suspect.role is not Role.LEAF:
        return None
    if not suspect.keys:
        how = "give it `in_axes=None`, or " if call and call.name == "vmap" else ""
        partial = ref("functools.partial")
        return Candidate(f"{how}close over it with `{partial}`, so that it is not traced.")
    return Candidate(
        "remove it from the traced data. If the function needs it, close over it or pass it as a "
        "static argument of its own."
    )
