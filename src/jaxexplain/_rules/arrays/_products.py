"""Shapes that cannot be contracted: matmul, dot, einsum and convolution."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import quoted, replace
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.array_checks import einsum_arguments
from jaxexplain._origins.sides import RANK, axis
from jaxexplain._rules.arrays._fitting import only_if_alone, transposed
from jaxexplain._rules.arrays._operands import Operand, misfit, operand, operands_of, title_of
from jaxexplain._rules.conversion import code_of, made_to_fit
from jaxexplain._rules.finding import Finding
from jaxexplain._rules.remedies import as_advice
from jaxexplain._source import forms
from jaxexplain._source.site import Site


def matrix_product(evidence: Evidence, call: Call) -> Finding | None:
    operands = operands_of(call) if call.name in ("matmul", "dot") else []
    if len(operands) != 2:
        return None
    if scalar := next((one for one in operands if not one.rank), None):
        message = f"`{scalar.path}` is a scalar, of shape (), and a matrix product needs an axis."
        vector = Candidate(f"make it a vector: `{code_of(scalar)}[None]`.", only_fits=True)
        return misfit(
            message,
            operands,
            Candidate("to scale by it, use `*`."),
            vector,
            about=[None if one.rank else RANK for one in operands],
        )
    a, b = operands
    inner = b.shape[-2:][0]
    if a.shape[-1] == inner:
        return None
    ways = [transposed(b)] if b.shape[-1] == a.shape[-1] else []
    ways += [transposed(a)] if a.shape[-2:-1] == (inner,) else []
    rule = f"needs the inner sizes to agree, and they are {a.shape[-1]} and {inner}."
    fixes = only_if_alone(ways) or filter(None, [_without_transpose(a, b, inner)])
    message = f"{a.has_shape} and {b.has_shape}. A matrix product {rule}"
    return misfit(
        message,
        operands,
        *fixes,
        about=[axis(-1), axis(-min(b.rank, 2))],
    )


def _without_transpose(a: Operand, b: Operand, inner: int) -> Candidate | None:
    if a.rank == b.rank == 2 and b.shape[1] == a.shape[0]:
        return Candidate("swap the operands.", f"{code_of(b)} @ {code_of(a)}")
    if a.rank > 2 and math.prod(a.shape[1:]) == inner:
        summary = f"flatten each item of `{a.path}` to {inner} numbers."
        return made_to_fit([a], summary, f"{{}}.reshape(-1, {code_of(b)}.shape[{-min(b.rank, 2)}])")
    return None


def einsum(evidence: Evidence, call: Call) -> Finding | None:
    given = einsum_arguments(evidence.below) if call.name == "einsum" else []
    if not given or type(given[0]) is not str:
        return None
    subscripts, site = given[0].replace(" ", ""), call.site if call.direct else None
    found = (operand(f"operand {i}", v, site and site.argument(i)) for i, v in enumerate(given))
    operands, terms = [*filter(None, found)], subscripts.partition("->")[0].split(",")
    if len(terms) != len(operands):
        return None
    for term, one in zip(terms, operands, strict=True):
        count = len(term.replace("...", ""))
        if count > one.rank or (count < one.rank and "..." not in term):
            fix = Candidate("give the term one letter per axis, or `...` for the batch axes.")
            message = f"{one.has_shape}, but its einsum term '{term}' names {count} axes."
            return misfit(message, [one], fix, about=[RANK])
    if not (clash := _clash(terms, operands)):
        return None
    ways = only_if_alone([*_relabelled(subscripts, terms, operands, site and site.argument(0))])
    (first, m), (second, n) = clash.first, clash.second
    sizes = [f"{one.shape[at]} in `{one.path}`, of shape {one.shape}" for one, at in clash[1:]]
    message = f"In the einsum '{subscripts}', `{clash.label}` is {', and '.join(sizes)}."
    return misfit(message, [first, second], *map(as_advice, ways), about=[axis(m), axis(n)])


class _Clash(NamedTuple):
    label: str
    first: tuple[Operand, int]  # with the axis
    second: tuple[Operand, int]


def _clash(terms: list[str], operands: list[Operand]) -> _Clash | None:
    """The first letter that stands for two sizes."""
    seen: dict[str, tuple[Operand, int]] = {}
    for term, one in zip(terms, operands, strict=True):
        before, dots, after = term.partition("...")
        batch = range(one.rank + 3 - len(term), 0, -1) if dots else ()
        labels = [*before, *(f"...{from_the_right}" for from_the_right in batch), *after]
        for at, (label, size) in enumerate(zip(labels, one.shape, strict=True)):
            if size != 1:
                other, place = seen.setdefault(label, (one, at))
                if other.shape[place] != size:
                    return _Clash(label[:3], (other, place), (one, at))
    return None


def _relabelled(
    subscripts: str, terms: list[str], operands: list[Operand], site: Site | None
) -> Iterator[Candidate]:
    """Each swap of two letters within a term after which all the sizes agree."""
    for index, term in enumerate(terms):
        for a, b in combinations(term.replace(".", ""), 2):
            tried = [*terms[:index], term.translate({ord(a): b, ord(b): a}), *terms[index + 1 :]]
            if not _clash(tried, operands):
                code = quoted(",".join(tried) + "".join(subscripts.partition("->")[1:]), site)
                how = "in the order it has them, or transpose it."
                edits = [replace(site, code)] if site and site.is_a(forms.Literal) else []
                yield Candidate(
                    f"name the axes of `{operands[index].path}` {how}", code, edits, only_fits=True
                )


def convolution(evidence: Evidence, call: Call) -> Finding | None:
    is_conv = call.name.startswith("conv") and call.package == "jax" and call["lhs"]
    operands = operands_of(call) if is_conv else []
    if len(operands) != 2:
        return None
    image, kernel = operands
    start = f"The input {image.has_shape} and the kernel `{kernel.path}` {kernel.shape}."
    if image.rank != kernel.rank or image.rank < 3:
        rule = f"{title_of(call)} needs both to have two axes besides the spatial ones."
        fix = Candidate("add the missing batch and channel axes, as in `x[None, None]`.")
        return misfit(f"{start} {rule}", operands, fix, about=[RANK, RANK])
    m, n = image.shape[1], kernel.shape[1]
    if m == n or (call.site and call.site.argument(6, "dimension_numbers")):
        return None
    summary = "transpose them to NCHW and OIHW, or tell `conv_general_dilated` their layout."
    fix = Candidate(summary, 'dimension_numbers=("NHWC", "HWIO", "NHWC")')
    rule = f"By default channels are axis 1 of both, and there they have {m} and {n}."
    return misfit(f"{start} {rule}", operands, fix, about=[axis(1), axis(1)])
