"""Shapes that cannot be rearranged: reshape, concatenate, split, and an axis that is not there."""

from __future__ import annotations

import math

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace, set_keyword
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._evidence.values import Value
from jaxexplain._jax.array_checks import refused_axis
from jaxexplain._jax.array_messages import FRACTIONAL_SHAPE
from jaxexplain._origins import sides
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.sides import NUMBER, RANK, SIZE
from jaxexplain._rules.arrays._fitting import (
    floor_division,
    new_axes,
    only_if_alone,
    squeezed,
    transposed,
    without,
)
from jaxexplain._rules.arrays._operands import Operand, Shape, misfit, operands_of, title_of
from jaxexplain._rules.conversion import expression_of, made_to_fit
from jaxexplain._rules.finding import Blame, Finding
from jaxexplain._rules.privacy import may_show
from jaxexplain._rules.risks import FLOORED
from jaxexplain._source import forms
from jaxexplain._values.objects import is_a
from jaxexplain._values.trees import Place

_FILLERS = [f"{m}.{name}" for m in ("jax.numpy", "numpy") for name in ("zeros", "ones", "full")]


def reshape(evidence: Evidence, call: Call) -> Finding | None:
    operands = operands_of(call)[:1] if call.name == "reshape" else []
    sizes = _new_sizes(call) if operands else []
    target = tuple(int(size.value) for size in sizes)
    if not target or target.count(-1) > 1:
        return None
    array, size, wanted = operands[0], operands[0].type.size, abs(math.prod(target))
    start = f"{array.has_shape}, which is {size:,} items"
    if -1 in target and wanted and size % wanted:
        message = f"{start}. To reshape it to {target}, that has to be a multiple of {wanted:,}."
        return _misfit_of_sizes(message, array, sizes)
    if -1 in target or size == wanted:
        return None
    free = [axis for axis, n in enumerate(target) if wanted and not size % (wanted // n)]
    # The rest of the new shape shows which size is stale: the batch's, or that of its items.
    if 0 in free and size * target[0] // wanted in (*array.shape[:1], 1):
        free = [0]
    elif free and target[:-1] == array.shape[: len(target) - 1]:
        free = [len(target) - 1]
    written = [at for at in free if (site := expression_of(sizes[at])) and site.is_a(forms.Literal)]
    is_batch = free == [0] and array.shape[:1] == (size * target[0] // wanted,)
    written = free if is_batch else written
    ways = only_if_alone([_inferred(target, at, size, sizes[at]) for at in written])
    message = f"{start}, but the new shape {target} holds {wanted:,}."
    return _misfit_of_sizes(message, array, sizes, *(ways if written == free else []))


def _misfit_of_sizes(
    message: str, array: Operand, sizes: list[Value], *fixes: Candidate
) -> Finding:
    """In dispute is what is left when the sizes that both shapes have are taken off the ends."""
    axes, given = [*range(array.rank)], [*sizes]
    for end in (-1, 0):
        while given[1:]:
            ends = (axes[-n:] if end else axes[:n] for n in range(1, len(axes)))
            sized = (
                each
                for each in ends
                if math.prod(array.shape[at] for at in each) == given[end].value
            )
            if (taken := next(sized, None)) is None:
                break
            axes = [at for at in axes if at not in taken]
            del given[end]
    fixed = [size for size in given if size.value != -1]
    claims = [Claim(size, NUMBER, is_divisor=len(given) > 1) for size in fixed[:2]]
    return misfit(
        message,
        [array],
        *fixes,
        about=[sides.axis(axes[0]) if len(axes) == 1 else SIZE],
        also=claims,
    )


def _new_sizes(call: Call) -> list[Value]:
    given = [a for a in call.arguments[1:] if a.position is not None or "shape" in a.name]
    sizes = [a for a in given if type(a.value) is not str and a.value is not None]
    if sizes and type(shape := sizes[0].value) in (list, tuple):
        sizes = [sizes[0].part(Place(n, Place(shape), axis)) for axis, n in enumerate(shape)]
    return sizes if all(is_a(size.value, int, np.integer) for size in sizes) else []


def _inferred(target: Shape, axis: int, size: int, stale: Value) -> Candidate:
    site = expression_of(stale)
    return Candidate(
        f"write -1 for `{site.brief if site else target[axis]}`, so that this size follows the "
        f"array. Here it is {size * target[axis] // math.prod(target):,}.",
        f".reshape({', '.join('-1' if a == axis else str(n) for a, n in enumerate(target))})",
        [replace(site, "-1")] if site else [],
        check="that the array has the right size: -1 takes a wrong one too",
    )


def fractional_size(evidence: Evidence, call: Call) -> Finding | None:
    if call.site is None or not FRACTIONAL_SHAPE.search(evidence.message):
        return None
    parts = call.site.walk(forms.Binary, forms.Name, forms.Attribute)
    floats = [part for part in parts if type(part.value) is float or part.is_a(forms.Binary)]
    divided = {part: edit for part in floats if (edit := floor_division(origin(part)))}
    summary = "`/` always gives a float. Divide with `//`, or convert with `int`."
    return Finding(
        f"The shape given to {title_of(call)} has a float in it. Sizes have to be integers.",
        [Blame(Value("size", part.value, part), "a float") for part in [*divided, *floats][:1]],
        [Candidate(summary, edits=[*dict.fromkeys(divided.values())], check=FLOORED)],
    )


def concatenation(evidence: Evidence, call: Call) -> Finding | None:
    known = ("concatenate", "concat", "hstack", "vstack", "append")
    parts = operands_of(call) if call.name in known else []
    if len(parts) < 2:
        return None
    model = max(parts, key=lambda one: one.rank)
    rank, called, stack = model.rank, call.site and call.site.called, ref("jax.numpy.stack")
    if rank == 0:
        edits = [replace(called, stack)] if called else []
        message = f"{title_of(call)} joins along an axis, and these are scalars, of shape ()."
        summary = f"use `{stack}`, which makes the axis."
        check = "that they are meant to be scalars"
        return misfit(message, parts, Candidate(summary, None, edits, check=check))
    axis = call.option("axis", call.option("dimension", int(call.name == "hstack" and rank > 1)))
    if type(axis) is not int or not -rank <= axis < rank:
        return None
    axis %= rank
    odd = [one for one in parts if not _joins(one.shape, model.shape, axis)]
    if call.name == "vstack":  # it makes rows of vectors itself
        odd = [one for one in odd if one.shape != model.shape[1:]]
        odd = odd or [one for one in parts if rank == 1 and one.shape != model.shape]
    if not odd:
        return None
    is_lower = odd[0].rank != rank and call.name != "vstack"
    needs = "the same number of axes" if is_lower else "the same size on every other axis"
    rule = f"To be joined along axis {axis} they need {needs}."
    ways = only_if_alone(_ways_to_join(call, parts, model, odd, axis))
    message = f"{model.has_shape} and {odd[0].has_shape}. {rule}"
    pairs = enumerate(zip(model.shape[::-1], odd[0].shape[::-1], strict=False), 1)
    differing = (sides.axis(-at) for at, (m, n) in pairs if m != n and rank - at != axis)
    about = RANK if is_lower else next(differing, RANK)
    return misfit(message, [model, *odd], *ways, about=[about, about])


def _joins(a: Shape, b: Shape, axis: int) -> bool:
    return len(a) == len(b) and without(a, axis) == without(b, axis)


def _ways_to_join(
    call: Call, parts: list[Operand], model: Operand, odd: list[Operand], axis: int
) -> list[Candidate]:
    if all(one.shape == without(model.shape, axis) for one in odd) and len(odd) < 8:
        if model.rank == 1:  # a Python number cannot be indexed
            return [
                made_to_fit(odd, "give the scalar an axis.", ref("jax.numpy.atleast_1d") + "({})")
            ]
        return [new_axes(odd, without(tuple(range(model.rank)), axis), model.rank)]
    if odd[0].rank != model.rank:
        lengths = model.shape[:-1] if model.shape[-1] == 1 else model.shape[1:]
        return [*filter(None, [squeezed(model, lengths)])]
    why = "the one on which they differ"
    ways = [
        _along(call, other, f"join them along axis {other}, {why}.", 1 + (call.name == "append"))
        for other in range(model.rank)
        if all(_joins(one.shape, model.shape, other) for one in parts)
    ]
    is_turned = len(odd) == 1 and model.rank == 2 and _joins(odd[0].shape[::-1], model.shape, axis)
    ways = ways or ([transposed(odd[0])] if is_turned else [])
    return ways or _resized(odd[0], model, axis) or _resized(model, odd[0], axis)


def _resized(filler: Operand, model: Operand, axis: int) -> list[Candidate]:
    """Padding has no content of its own, so its size is what has to give."""
    made, site = filler.origin, expression_of(model)
    if not (made and site and site.path and made.scope == site.scope and made.calls(*_FILLERS)):
        return []
    sizes = (shape := made.argument(0, "shape")) and shape.items
    wrong = [a for a in range(model.rank) if a != axis and filler.shape[a] != model.shape[a]]
    edits = [replace(sizes[a], f"{site.path}.shape[{a}]") for a in wrong] if sizes else []
    summary = f"take the size of `{filler.path}` from `{model.path}`."
    return [Candidate(summary, edits=edits, check=f"that `{model.path}` has the right size")]


def _along(call: Call, axis: int, summary: str, position: int) -> Candidate:
    site = call.site if call["axis"] else None
    edits = [set_keyword(site, "axis", str(axis), position)] if site else []
    return Candidate(summary, f"axis={axis}", edits)


def uneven_split(evidence: Evidence, call: Call) -> Finding | None:
    operands = operands_of(call)[:1] if call.name == "split" else []
    count, axis = call.option("indices_or_sections"), call.option("axis", 0)
    if not operands or type(count) is not int or type(axis) is not int or count < 1:
        return None
    array = operands[0]
    if not -array.rank <= axis < array.rank or not array.shape[axis] % count:
        return None
    ways = [
        _along(call, other, f"split along axis {other}, whose size does divide by {count}.", 2)
        for other, size in enumerate(array.shape)
        if not size % count
    ]
    items = f"the {array.shape[axis]} items along axis {axis}"
    uneven = Candidate(f"allow uneven parts with `{ref('jax.numpy.array_split')}`.", only_fits=True)
    many = count if may_show(count, evidence, max(array.shape) + 1) else "that many"
    message = f"{array.has_shape}, and {items} do not split into {many} equal parts."
    given = call["indices_or_sections"]
    also = [Claim(given, NUMBER, is_divisor=True)] if given and many == count else []
    return misfit(
        message, operands, *only_if_alone(ways), uneven, about=[sides.axis(axis)], also=also
    )


def missing_axis(evidence: Evidence, call: Call) -> Finding | None:
    refused, operands = refused_axis(evidence.below), operands_of(call)
    if refused is None or not operands:
        return None
    (axis, rank), array = refused, operands[0]
    given = call.site and call.site.argument(None, "axis")
    edits = [replace(given, "-1")] if given and given.literal == rank == array.rank else []
    summary = "if you mean the last axis, `axis=-1` finds it however many there are."
    asked = f"axis {axis}" if may_show(axis, evidence) else "an axis that is out of range"
    message = f"{title_of(call)} is asked for {asked}, and {array.has_shape}."
    return misfit(
        message, operands, Candidate(summary, edits=edits) if rank else None, about=[RANK]
    )
