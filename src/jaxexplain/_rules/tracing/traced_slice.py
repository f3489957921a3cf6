"""A slice has traced bounds."""

from __future__ import annotations

from dataclasses import replace as changed

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.masks import aligned, reduce_with_mask, update_with_mask
from jaxexplain._edits.names import ref
from jaxexplain._edits.overlaps import apart
from jaxexplain._edits.windows import as_window
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.tracers import SUGGESTS_DYNAMIC_SLICE
from jaxexplain._origins.concrete_needs import Demand, Need, demand_for
from jaxexplain._origins.dependence import is_traced
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.tracing._traced_use import TracedUse
from jaxexplain._source import forms
from jaxexplain._source.indexing import Indexing
from jaxexplain._source.operands import arguments_of, is_alike, parts_of
from jaxexplain._source.site import Site

_ARANGE, _WHERE, _DYNAMIC = map(
    ref, ("jax.numpy.arange", "jax.numpy.where", "jax.lax.dynamic_slice")
)


_MASKED = "that the masked items do no harm to the result: they are now computed too"


@rule("traced-slice")
def traced_slice(evidence: Evidence) -> Finding | None:
    demand = demand_for(evidence, Need.SLICE)
    if demand is None:
        return None
    sliced = Indexing.at(evidence.site)
    if sliced is None:
        use = TracedUse(evidence, demand, arguments_of(evidence.site)[1:])
        dynamic = Candidate(f"use `{_DYNAMIC}`: a traced start and a fixed size.")
        message = f"A slice needs fixed bounds, but {use.subject} is {use.traced}."
        return use.finding(message, [use.static, dynamic])
    site, slices = sliced.site, [index for index in sliced.indices if index.is_a(forms.Slice)]
    bounds = [bound for each in slices for bound in parts_of(each)]
    use = TracedUse(evidence, demand, bounds)
    if len(use.parts) < len(bounds):  # the other bounds must be static too
        use.sources = use.flow.sources(*bounds)
    message = (
        f"The bounds of `{site.brief}` must be Python ints, but {use.subject} is {use.traced}."
    )
    if window := _fixed_width(sliced):
        return use.finding(message, [window], site)
    sizes = TracedUse(evidence, Demand(Need.SLICE, None, True), [*filter(None, map(_size, slices))])
    if sizes.static and not use.static:
        message = (
            f"The length of `{site.brief}` must be fixed, but {sizes.subject} is {sizes.traced}."
        )
        then = f"{sizes.static.summary} Then take the window with `{_DYNAMIC}`."
        return sizes.finding(message, [changed(sizes.static, summary=then)], site)
    note = "JAX suggests dynamic_slice. That needs a fixed length, and here the length is traced."
    is_suggested = SUGGESTS_DYNAMIC_SLICE.search(evidence.message)
    return use.finding(message, [use.static or _masked(sliced)], site, is_suggested and note)


def _size(bounds: Site) -> Site | None:
    """The traced `n` of `start : start + n`."""
    match [part.form for part in parts_of(bounds)]:
        case [_, forms.Binary(left, "+", size), *_] if is_alike(left, parts_of(bounds)[0]):
            return size if is_traced(size) else None
    return None


def _fixed_width(sliced: Indexing) -> Candidate | None:
    """For this slice and the others in its function, where only the start is traced."""
    if (own := as_window(sliced)) is None:
        return None
    how = "use a dynamic slice, whose start may be traced. A start too near the end is moved back."
    check = "the ends of the array: a dynamic slice moves back where a Python one shrinks"
    if own.site.is_a(forms.Slice):
        check = (
            "that it never runs past the end of the array: it does not shrink there as a slice does"
        )
        how = "index with the start plus a range, like `dynamic_slice` or `dynamic_update_slice`."
    windows = map(as_window, Indexing.within(sliced.site.function or sliced.site))
    summary = f"its length is fixed, so {how}"
    return Candidate(summary, edits=apart(filter(None, windows)), check=check)


def _masked(sliced: Indexing) -> Candidate:
    """For a slice whose length depends on data."""
    summary = "its length depends on data, so keep the whole array and mask the rest."
    array, bounds = sliced.array, sliced.index.form
    if not isinstance(bounds, forms.Slice) or bounds.step or any(sliced.index.walk(forms.Unary)):
        return Candidate(summary, f"{_WHERE}({_ARANGE}(length) < stop, {array.code}, 0)")
    ends = ((">=", bounds.start), ("<", bounds.stop))
    tests = [f"{_ARANGE}(len({array.text})) {sign} {end.text}" for sign, end in ends if end]
    mask = tests[0] if len(tests) == 1 else " & ".join(f"({test})" for test in tests)
    if edits := update_with_mask(sliced, mask, 1):
        return Candidate(summary, edits=edits, check=_MASKED)
    return Candidate(
        f"{summary} Reductions take the mask as `where=`.",
        f"{_WHERE}({aligned(mask, 1, array)}, {array.code}, 0)",
        reduce_with_mask(sliced, mask, 1),
        check=_MASKED,
    )
