"""A list or tuple is used where JAX wants an array."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import wrap
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.kinds import Kind
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame
from jaxexplain._rules.finding import Finding, Remedy, rule
from jaxexplain._rules.values._conversion import converted, short_name
from jaxexplain._rules.values._sequences import holds_only_numbers, is_meant_as_array, shape_of


@rule("list-as-array")
def list_as_array(evidence: Evidence) -> Finding | None:
    rejected = evidence.rejected(Kind.SEQUENCE, roles=(Role.OPERAND,))
    if suspects := [suspect for suspect in rejected if is_meant_as_array(suspect)]:
        first = suspects[0]
        message = (
            f"`{first.path}` is a {type(first.value).__name__}, and {first.user} needs an array."
        )
        return blame(suspects, message, [_convert(evidence, suspects)])
    if suspects := list(_lists_to_loop_over(evidence)):
        first = suspects[0]
        message = (
            f"`{first.path}` is a {type(first.value).__name__}. To {first.user} that is a pytree "
            "of separate scalars, not an axis to go along."
        )
        return blame(suspects, message, [_convert(evidence, suspects)], root_cause=True)
    return None


def _lists_to_loop_over(evidence: Evidence) -> Iterator[Suspect]:
    call = evidence.failing("scan", "lax.map", "associative_scan", "vmap", "pmap")
    if call is None or evidence.suspects or evidence.result:
        return

    def is_numbers(value: object) -> bool:
        shape = shape_of(value) if type(value) in (list, tuple) else None
        if not shape or not shape[0]:
            return False
        return (type(value) is list and len(shape) == 1) or holds_only_numbers(value)

    for root in call.traced[1:] if call.name == "scan" else call.traced:
        if call.is_transformed and type(call.axis_of(root)) is not int:
            continue
        for place in evidence.walker.find(root.value, is_numbers):
            if (
                place.parent
                or type(root.value) is list
                or call.is_transformed
                or len(root.value) > 2
            ):
                yield Suspect(place, Role.LEAF, root, call, proven=True)


def _convert(evidence: Evidence, suspects: list[Suspect]) -> Remedy:
    function = ref("jax.numpy.asarray")
    return converted(
        evidence,
        suspects,
        "convert it to an array.",
        f"{function}({short_name(suspects[0])})",
        lambda site: wrap(site, function),
        safe=all(holds_only_numbers(s.value) for s in suspects),
    )
