"""The new axis, transpose or squeeze that makes one shape fit another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import Edit, atom, replace, set_keyword
from jaxexplain._edits.templates import with_operator
from jaxexplain._rules.arrays._operands import Operand, Shape
from jaxexplain._rules.conversion import advice, expression_of, made_to_fit
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type

MAX_RANK = 8
_REDUCTIONS = ("sum", "mean", "max", "min", "std", "var", "prod", "norm", "logsumexp", "median")


def broadcasts(a: Shape, b: Shape) -> bool:
    return all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1], strict=False))


def turned(shape: Shape) -> Shape:
    """With the last two axes swapped."""
    return (*shape[:-2], *shape[:-3:-1])


def without(shape: Shape, axis: int) -> Shape:
    return shape[:axis] + shape[axis + 1 :]


def new_axes(alike: Sequence[Operand], axes: Sequence[int], rank: int) -> Candidate:
    """Puts the axes that these arrays have at `axes` of `rank`."""
    one, site = alike[0], expression_of(alike[0])
    shape = tuple(one.shape[axes.index(a)] if a in axes else 1 for a in range(rank))
    lacks_one = rank == one.rank + 1 and len(alike) == 1
    site = next((each for each in (site, one.origin) if each and _drops_an_axis(each)), None)
    if site and lacks_one:
        summary = f"keep the reduced axis with `keepdims=True`, so that the shape is {shape}."
        return Candidate(summary, edits=[set_keyword(site, "keepdims", "True")])
    summary = f"give `{one.path}` a new axis, so that its shape is {shape}."
    index = ", ".join(":" if axis in axes else "None" for axis in range(rank))
    return made_to_fit(alike, summary, f"{{}}[{index.rstrip(', :')}]")


def _drops_an_axis(site: Site) -> bool:
    return site.method in _REDUCTIONS and site.argument(None, "axis") is not None


def transposed(one: Operand) -> Candidate:
    site, shape = expression_of(one), turned(one.shape)
    match site and site.form:
        case forms.Attribute(owner, "T") if one.rank == 2:
            summary = f"drop the transpose: without `.T` the shape is {shape}."
            return Candidate(summary, edits=[replace(owner.parent, atom(owner))])
    template = "{}.T" if one.rank == 2 else "{}.swapaxes(-1, -2)"
    return made_to_fit([one], f"transpose `{one.path}` to {shape}.", template)


def squeezed(one: Operand, target: Shape) -> Candidate | None:
    axes = [a for a, n in enumerate(one.shape) if n == 1 and without(one.shape, a) == target]
    if not axes:
        return None
    summary = f"drop the axis of length 1 from `{one.path}`, so that its shape is {target}."
    return made_to_fit(
        [one], summary, f"{{}}.squeeze({-1 if axes[-1] == one.rank - 1 else axes[-1]})"
    )


def fitted(one: Operand, target: Shape) -> list[Candidate]:
    """Each single change that lets `one` be broadcast to `target`."""
    if found := squeezed(one, target):
        return [found]
    if one.rank > 1 and turned(one.shape) == target:
        return [transposed(one)]
    is_lower = 0 < one.rank < len(target) <= MAX_RANK
    placings = {
        tuple(axis for size, axis in zip(one.shape, axes, strict=True) if size != 1): axes
        for axes in (combinations(range(len(target)), one.rank) if is_lower else ())
        if all(size in (1, target[axis]) for size, axis in zip(one.shape, axes, strict=True))
    }
    return only_if_alone([new_axes([one], axes, len(target)) for axes in placings.values()])


def floor_division(site: Site | None) -> Edit | None:
    """`n / 2` becomes `n // 2`, unless one side is known not to be an integer."""
    match site and site.form:
        case forms.Binary(left, "/", right):
            known = [found for side in (left, right) if (found := array_type(side.value))]
            if known and all(found.has(np.integer) for found in known):
                return with_operator(left, "/", "//")
    return None


def only_if_alone(remedies: Sequence[Candidate]) -> list[Candidate]:
    """Where several changes fit, only the author knows which is meant, so none is patched."""
    return [*remedies] if len(remedies) == 1 else [*map(advice, remedies[:3])]
