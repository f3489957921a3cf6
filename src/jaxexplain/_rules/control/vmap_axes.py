"""`in_axes`, `out_axes` or the scanned axes do not fit the arguments."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._guard import UNKNOWN
from jaxexplain._libraries.lifted.mapped_axes import MappedLeaf, Mapping, failed_mappings
from jaxexplain._origins.sides import KIND, RANK, Role, Side, Step, axis
from jaxexplain._rules.control._axis_fixes import size_fixes, usual_size
from jaxexplain._rules.control._axis_specs import malformed_in_axes, unfit_in_axes, unfit_out_axes
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.privacy import shown
from jaxexplain._rules.wording import listing
from jaxexplain._values.kinds import describe
from jaxexplain._values.trees import leaves

MAX_SHOWN = 3


@rule("vmap-axes", is_symptom=True, check="that these are the batch axes")
def vmap_axes(evidence: Evidence) -> Finding | None:
    if not isinstance(evidence.error, ValueError | TypeError | IndexError | AssertionError):
        return None
    for mapping in failed_mappings(evidence):
        if evidence.suspects or any(a.value is UNKNOWN for a in mapping.arguments):
            return None
        if (
            found := unfit_in_axes(evidence, mapping)
            or _sizes(evidence, mapping)
            or unfit_out_axes(evidence, mapping)
        ):
            return found
    return malformed_in_axes(evidence)


def _sizes(evidence: Evidence, mapping: Mapping) -> Finding | None:
    mapped = mapping.leaves()
    if not mapped:
        return _nothing_mapped(mapping)
    size = usual_size(mapping, mapped)
    odd = [leaf for leaf in mapped if leaf.size is None or leaf.size != size]
    if not odd:
        return None
    usual = [leaf for leaf in mapped if size is not None and leaf.size == size]
    first = odd[0]
    if first.size is None:
        named = _axis(evidence, first)
        message = (
            f"`{mapping.title}` goes along axis {named} of `{first.path}`, which has no such axis."
        )
    else:
        others = list(dict.fromkeys(f"`{leaf.name}`" for leaf in usual))
        if usual and usual[0].root is first.root:
            others = [f"`{usual[0].path}`"]
        against = f"{size} for {listing(others)}" if usual else f"`{mapping.size_option}` is {size}"
        message = (
            f"`{mapping.title}` needs one size for all the axes that it goes along. It is "
            f"{first.size} for `{first.path}`, but {against}."
        )
    # Lists of numbers are another cause. A tuple of settings beside real data is not one of them.
    is_setting = bool(usual) and type(first.root.value) is tuple
    culprits = [
        *_culprits(evidence, odd, True),
        *_culprits(evidence, usual, first.size is not None),
    ]
    written = mapping.written("in_axes")
    sides = (
        [Side("in_axes", KIND, None, None, [Step(written, Role.MADE, None, KIND)])]
        if written
        else []
    )
    return Finding(
        message,
        culprits,
        size_fixes(mapping, odd, usual, size),
        first.site,
        proof=Proof.ROOT if is_setting else Proof.FAILED,
        further_sides=sides,
    )


def _axis(evidence: Evidence, leaf: MappedLeaf) -> str:
    return shown(leaf.axis, evidence, max(len(leaf.shape), 1))


def _culprits(evidence: Evidence, mapped: list[MappedLeaf], is_disputed: bool) -> Iterator[Blame]:
    for count, leaf in enumerate(mapped[:MAX_SHOWN], 1):
        size = "no" if leaf.size is None else f"size {leaf.size} on"
        more = f", and {len(mapped) - count:,} more" * (len(mapped) > count == MAX_SHOWN)
        what = f"{describe(leaf.value)}, with {size} axis {_axis(evidence, leaf)}"
        about = RANK if leaf.size is None else axis(leaf.axis)
        is_first = is_disputed and count == 1
        yield Blame(leaf, what, more, is_first, about if is_first else None)


def _nothing_mapped(mapping: Mapping) -> Finding | None:
    if mapping.size is not None or mapping.call.package != "jax":
        return None
    axes = [(a, mapping.axes_of(a)) for a in mapping.arguments]
    if any(spec is not None and any(leaves(a.value)) and any(leaves(spec)) for a, spec in axes):
        return None
    option = mapping.size_option
    first = Candidate("give an axis in `in_axes` to the arguments that are batched.")
    culprits = [
        Culprit(a.name, f"is {describe(a.value)}" + ", with in_axes None" * (spec is None))
        for a, spec in axes[:MAX_SHOWN]
    ]
    count = Candidate(
        f"to run it a number of times without data, give `{option}`.", f"{option}=count"
    )
    return Finding(
        f"`{mapping.title}` has no array to go along, and no `{option}`.",
        culprits or [Culprit(option, "is not given")],
        [first, count]
        if mapping.has_axes
        else [count, Candidate("pass the arrays to go along as `xs`.")],
    )
