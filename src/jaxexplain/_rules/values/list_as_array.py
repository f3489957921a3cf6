"""A list or tuple is used where JAX wants an array."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame
from jaxexplain._rules.conversion import converted
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.values._contents import lost_from_numbers
from jaxexplain._rules.values._sequences import holds_only_numbers, is_meant_as_array, shape_of
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import Kind


@rule(
    "list-as-array",
    is_symptom=True,
    explains=["vmap-axes"],
    check="that the list is meant as one array",
)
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
    return blame(suspects, message, [_convert(evidence, suspects)], root_cause=not operands)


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


def _convert(evidence: Evidence, suspects: list[Suspect]) -> Candidate:
    function, made = ref("jax.numpy.asarray"), suspects[0].origin
    match made and made.form:
        # Not so for `[x] * n` and `items + [x]`, which plainly build a list.
        case forms.Binary(a, _, b) if not (a.is_a(forms.Display) or b.is_a(forms.Display)):
            return Candidate(
                f"in `{a.parent.brief}`, `+` joins lists and `*` repeats them. If you meant "
                "arithmetic, make them arrays before that line; if not, convert the result.",
                f"{function}(...)",
            )
    is_meant = all(_is_surely_one_array(evidence, suspect) for suspect in suspects)
    lost = next(filter(None, map(lost_from_numbers, suspects[:8])), None) if is_meant else None
    summary, template = "convert it to an array.", function + "({})"
    fix = converted(evidence, suspects, summary, template, is_meant=is_meant and not lost)
    return replace(fix, check=lost)


def _is_surely_one_array(evidence: Evidence, suspect: Suspect) -> bool:
    call, made = suspect.call, suspect.origin
    is_mapped = suspect.role is Role.LEAF and call and call.is_transformed
    if call and is_mapped and (len(call.traced) > 1 or type(suspect.value) is not list):
        return False  # it may as well be settings that `vmap` should not map
    # From anywhere else it may be the result of a `+` or `*` that was meant item by item.
    if not (made and (made.is_a(forms.Display, forms.Comprehension) or _lists(made))):
        return False
    # What comes into a transformed function from outside may be another tree on another call.
    is_from_outside = evidence.is_tracing and made.scope != suspect.expressions[0].scope
    is_flat = len(shape_of(suspect.value) or ()) == 1
    return (is_flat or holds_only_numbers(suspect.value)) and not is_from_outside


def _lists(made: Site) -> bool:
    return made.method == "tolist" or made.calls("builtins.list", "builtins.sorted")
