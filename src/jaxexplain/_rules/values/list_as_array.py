"""A list or tuple is used where JAX wants an array."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame
from jaxexplain._rules.conversion import converted
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import joined
from jaxexplain._rules.values._contents import lost_from_numbers
from jaxexplain._rules.values._sequences import holds_only_numbers, is_meant_as_array, shape_of
from jaxexplain._source import forms
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import Kind


@rule("list-as-array", is_symptom=True, explains=["vmap-axes"])
def list_as_array(evidence: Evidence) -> Finding | None:
    rejected = evidence.rejected(Kind.SEQUENCE, roles=(Role.OPERAND,))
    operands = [suspect for suspect in rejected if is_meant_as_array(suspect)]
    suspects = operands or list(_lists_to_loop_over(evidence))
    if not suspects:
        return None
    first = suspects[0]
    problem = f". To {first.user} that is a pytree of separate scalars, not an axis to go along."
    if operands:
        problem = f", and {first.user} needs an array."
    message = f"`{first.path}` is a {type(first.value).__name__}{problem}"
    return blame(suspects, message, [_convert(suspects)], root_cause=not operands)


def _lists_to_loop_over(evidence: Evidence) -> Iterator[Suspect]:
    call = evidence.failing("scan", "lax.map", "associative_scan", "vmap", "pmap")
    if call is None or evidence.suspects or evidence.result:
        return

    def is_wanted(value: object) -> bool:
        if is_array(value):
            return True
        shape = shape_of(value) if type(value) in (list, tuple) else None
        if not shape or not shape[0]:
            return False
        return (type(value) is list and len(shape) == 1) or holds_only_numbers(value)

    roots = call.traced[1:] if call.name == "scan" else call.traced
    roots = [root for root in roots if not call.is_transformed or call.axis_of(root) == 0]
    found = [(r, place) for r in roots for place in evidence.walker.find(r.value, is_wanted)]
    lengths = {p.value.shape[:1] if is_array(p.value) else (len(p.value),) for _, p in found}
    if len(lengths) > 1:
        return  # as arrays they would not fit either, so they are not meant to be mapped
    for root, place in found:
        is_pair = type(root.value) is tuple and len(root.value) <= 2 and place.parent is None
        if not is_array(place.value) and (call.is_transformed or not is_pair):
            yield Suspect.at(place, Role.LEAF, root, call, proven=True)


def _convert(suspects: list[Suspect]) -> Candidate:
    function, made = ref("jax.numpy.asarray"), suspects[0].origin
    match made and made.form:
        # Not so for `[x] * n` and `items + [x]`, which plainly build a list.
        case forms.Binary(a, _, b) if not (a.is_a(forms.Display) or b.is_a(forms.Display)):
            return Candidate(
                f"in `{a.parent.brief}`, `+` joins lists and `*` repeats them. If you meant "
                "arithmetic, make them arrays before that line; if not, convert the result.",
                f"{function}(...)",
            )
    numbers = (each for each in suspects[:8] if holds_only_numbers(each.value))
    lost = next(filter(None, map(lost_from_numbers, numbers)), None)
    check = joined(lost, "that this list is the one you mean, and is meant as one array")
    return converted(suspects, "convert it to an array.", function + "({})", check=check)
