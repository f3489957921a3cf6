"""An array that its PartitionSpec cannot cut into equal blocks."""

from __future__ import annotations

from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, replace
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._jax.sharding_checks import Placement, is_about_result, placements
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._rules.wording import counted
from jaxexplain._source import forms
from jaxexplain._source.site import part_of_display
from jaxexplain._values.arrays import array_type
from jaxexplain._values.trees import Key


def uneven_partition(evidence: Evidence, call: Call) -> Finding | None:
    tried = (one for _, frames in evidence.attempts for one in placements(frames))
    placement = next((one for one in tried if one.is_too_long or one.uneven_axes), None)
    if placement is None:
        return None
    array = _holder(evidence, call, placement)
    name, shape, spec = array.written, placement.array.shape, spec_text(placement.spec)
    culprits, site = [Blame(array, f"{placement.array}, sharded as {spec}")], array.site
    if placement.is_too_long:
        fitting = spec_text(placement.spec[: len(shape)])
        summary = f"give it a spec of its own, {fitting}. What a spec leaves out is replicated."
        check = "that the data is split as you intend"
        return Finding(
            f"`{name}` has shape {shape}, but its spec {spec} is for an array with at least "
            f"{counted(len(placement.spec), 'dimension')}.",
            culprits,
            [Candidate(summary, edits=_shortened(call, array, len(shape)), check=check)],
            site,
            proof=Proof.ROOT,
        )
    axis = placement.uneven_axes[0]
    size, parts = shape[axis], placement.parts(placement.spec[axis])
    pad = Candidate(
        f"make that axis a multiple of {parts}: pad it to {size + -size % parts} and mask the "
        f"padding{f', or drop the last {size % parts}' if size > parts else ''}.",
        f"{ref('jax.numpy.pad')}({name}, "
        f"{[(0, -size % parts * (a == axis)) for a in range(len(shape))]})",
    )
    replicate = Candidate("if every device should have all of it, replicate it with `P()`.")
    return Finding(
        f"`{name}` has shape {shape}. Axis {axis}, of size {size}, does not divide among the "
        f"{parts} devices of the mesh axis {placement.spec[axis]!r}.",
        culprits,
        [pad, _other_axis(placement, axis), replicate],
        site,
        proof=Proof.ROOT,
    )


def spec_text(spec: tuple[Any, ...]) -> str:
    return f"P({', '.join(map(repr, spec))})"


def _other_axis(placement: Placement, axis: int) -> Candidate | None:
    shape, entry = placement.array.shape, placement.spec[axis]
    spec = [*placement.spec, *[None] * (len(shape) - len(placement.spec))]
    free = [
        a for a, size in enumerate(shape) if spec[a] is None and not size % placement.parts(entry)
    ]
    if not free:
        return None
    spec[axis], spec[free[0]] = None, entry
    return Candidate(f"shard axis {free[0]}, which does divide, with `{spec_text(tuple(spec))}`.")


def _holder(evidence: Evidence, call: Call, placement: Placement) -> Value:
    """The array, among the call's arguments."""
    if is_about_result(evidence.below, evidence.message):
        return Value(f"{call.callee.name if call.callee else call.name}(...)", placement.array)

    def matches(value: Any) -> bool:
        found = array_type(value)
        return found is not None and found.shape == placement.array.shape

    found = (
        a.part(place) for a in call.arguments for place in evidence.walker.find(a.value, matches)
    )
    return next(found, Value("an argument", placement.array))


def _shortened(call: Call, argument: Value, rank: int) -> list[Edit]:
    """The edit to the `P(...)` that is written for this argument and no other."""
    site = call.arguments[1].site if call.arguments[1:] else None
    if call.is_transformed:
        application = application_of(call)
        option = ("in_specs", 2) if call.name == "shard_map" else ("in_shardings", 1)
        given = application.option(*option) if application else None
        site = given and part_of_display(given, Key(argument.position))
    if site and site.calls("jax.sharding.NamedSharding"):
        site = site.argument(1, "spec")
    if not (site and site.calls("jax.sharding.PartitionSpec") and argument.site):
        return []
    match site.form:
        case forms.Call(function, entries) if not argument.keys and not any(
            site.walk(forms.Starred)
        ):
            return [replace(site, f"{function.text}({', '.join(e.text for e in entries[:rank])})")]
    return []
