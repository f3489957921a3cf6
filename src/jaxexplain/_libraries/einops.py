"""The left side of an einops pattern, held against a shape."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._values.arrays import array_type

_AXIS = re.compile(r"\([^()]*\)|\.\.\.|\w+")


class Misfit(NamedTuple):
    written: str  # the part of the pattern
    axis: int | None  # None if it is the number of axes that is wrong
    wanted: int  # the number of axes, or the product of the sizes
    sizes: dict[str, int]  # those that are given, by name
    is_exact: bool  # if not, `wanted` is a least number of axes, or has to divide the size


def misfit_of_pattern(evidence: Evidence) -> Misfit | None:
    frame = evidence.inside("einops", "reduce")
    if frame is None or not evidence.error_is("einops.EinopsError"):
        return None
    pattern, sizes = frame.locals.get("pattern"), frame.locals.get("axes_lengths")
    found = array_type(frame.locals.get("tensor"))
    if found is None or type(pattern) is not str or type(sizes) is not dict:
        return None
    left, arrow, _ = pattern.partition("->")
    is_plain = arrow and all(type(size) is int and size > 0 for size in sizes.values())
    return _misfit(left.strip(), found.shape, sizes) if is_plain else None


def _misfit(left: str, shape: tuple[int, ...], sizes: dict[str, int]) -> Misfit | None:
    axes = _AXIS.findall(left)
    is_exact = "..." not in axes
    named = len(axes) - (not is_exact)
    if named > len(shape) or (is_exact and named < len(shape)):
        return Misfit(left, None, named, {}, is_exact)
    spread = [each for one in axes for each in [one] * (len(shape) - named if one == "..." else 1)]
    for at, (written, size) in enumerate(zip(spread, shape, strict=False)):
        names = re.findall(r"\w+", written)
        given = {name: sizes[name] for name in names if name in sizes}
        known = [*given.values(), *(int(name) for name in names if name.isdecimal())]
        wanted, left_open = math.prod(known), len(names) - len(known)
        if written == "..." or left_open > 1 or not wanted:
            continue
        if size % wanted if left_open else size != wanted:
            return Misfit(written, at, wanted, given, not left_open)
    return None
