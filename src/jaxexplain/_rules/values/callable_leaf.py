"""A function is in traced data."""

from __future__ import annotations

from types import MethodType

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame, refusal, static_advice_note
from jaxexplain._rules.conversion import converted, short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import STATIC
from jaxexplain._rules.static import static_field, whole_arguments_static
from jaxexplain._rules.values._equinox_leaves import for_equinox, is_in_model
from jaxexplain._source import forms
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import Kind
from jaxexplain._values.objects import is_a
from jaxexplain._values.signatures import accepts

_PARTIAL = ref("jax.tree_util.Partial")
_CALL_IT = "call it: its result is the array."
_FOR_A_RESULT = (
    Candidate("return the arrays that it needs, and build the function outside the traced code."),
    Candidate(
        f"return a `{_PARTIAL}` that takes those arrays as arguments. It must not close over "
        "them: they are tracers.",
        f"{_PARTIAL}(function, *arrays)",
    ),
)


@rule("callable-leaf", is_symptom=True)
def callable_leaf(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.CALLABLE)
    if not suspects:
        return None
    first, is_class = suspects[0], is_a(suspects[0].value, type)
    message = refusal(first, "a class" if is_class else "a function")
    notes = [static_advice_note(evidence, first)]
    if _is_uncalled_method(first):
        check = "that its result is meant, with no arguments"
        fix = converted(suspects, _CALL_IT, "{}()", at_origin=True, check=check)
        return blame(suspects, message, [fix], what=lambda _: "a method, not called", notes=notes)
    if first.role in (Role.OPERAND, Role.ELEMENT):
        fix = Candidate(_CALL_IT, f"{short_name(first)}(...)")
        return blame(suspects, message, [fix], notes=notes)
    if is_in_model(first):
        return blame(suspects, message, for_equinox(suspects), notes=notes)
    if field := static_field(suspects):
        return blame(suspects, message, [field], notes=notes)
    if static := whole_arguments_static(suspects):
        return blame(suspects, message, [static])
    if first.role is Role.RESULT:
        return blame(suspects, message, _FOR_A_RESULT, notes=notes)
    summary = f"wrap it in `{_PARTIAL}`, which is a pytree that carries a function."
    wrapped = None if is_class else converted(suspects, summary, _PARTIAL + "({})", check=STATIC)
    close_over = Candidate("keep it out of the traced data, and close over it.")
    return blame(suspects, message, [wrapped, close_over], notes=notes)


def _is_uncalled_method(suspect: Suspect) -> bool:
    """An array's, or one that takes no arguments and that the traced function computes with."""
    if not is_a(suspect.value, MethodType):
        return False
    reads = suspect.reads or []
    is_operand = bool(reads) and all(read.parent.is_a(forms.Binary) for read in reads)
    return is_array(suspect.value.__self__) or (is_operand and accepts(suspect.value, 0))
