"""Shapes that cannot be contracted: matmul, dot, einsum and convolution."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import quoted, replace
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.array_checks import einsum_arguments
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
        vector = Candidate(f"make it a vector: `{code_of(scalar)}[None]`.")
        return misfit(message, operands, Candidate("to scale by it, use `*`."), vector)
    a, b = operands
    inner = b.shape[-2:][0]
    if a.shape[-1] == inner:
        return None
    ways = [transposed(b)] if b.shape[-1] == a.shape[-1] else []
    ways += [transposed(a)] if a.shape[-2:-1] == (inner,) else []
    rule = f"needs the inner sizes to agree, and they are {a.shape[-1]} and {inner}."
    message = f"{a.has_shape} and {b.has_shape}. A matrix product {rule}"
    return misfit(message, operands, *(only_if_alone(ways) or [_without_transpose(a, b, inner)]))


def _without_transpose(a: Operand, b: Operand, inner: int) -> Candidate:
    if a.rank == b.rank == 2 and b.shape[1] == a.shape[0]:
        return Candidate("swap the operands.", f"{code_of(b)} @ {code_of(a)}")
    if a.rank > 2 and math.prod(a.shape[1:]) == inner:
        summary = f"flatten each item of `{a.path}` to {inner} numbers."
        return made_to_fit([a], summary, f"{{}}.reshape(-1, {code_of(b)}.shape[{-min(b.rank, 2)}])")
    if a.rank == b.rank == 1:
        outer = f"{ref('jax.numpy.outer')}({code_of(a)}, {code_of(b)})"
        return Candidate("give them one length or, for the product of every pair, use:", outer)
    return Candidate(
        f"no transpose fits. Give `{b.path}` {a.shape[-1]} {'rows' if b.rank > 1 else 'items'} "
        f"where it is made, or `{a.path}` a last axis of {inner}."
    )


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
            return misfit(message, operands, fix)
    if not (clash := _clash(terms, operands)):
        return None
    ways = only_if_alone([*_relabelled(subscripts, terms, operands, site and site.argument(0))])
    check = Candidate("axes that share a letter need one size. Check the letters' order.")
    return misfit(
        f"In the einsum '{subscripts}', {clash}.",
        operands,
        *([as_advice(each) for each in ways] or [check]),
    )


def _clash(terms: list[str], operands: list[Operand]) -> str | None:
    """The first letter that stands for two sizes."""
    seen: dict[str, tuple[int, Operand]] = {}
    for term, one in zip(terms, operands, strict=True):
        labels = term.replace("...", "." * (one.rank + 3 - len(term)))
        for label, size in zip(labels, one.shape, strict=True):
            known, other = (
                (size, one) if label == "." or size == 1 else seen.setdefault(label, (size, one))
            )
            if known != size:
                first = f"{known} in `{other.path}`, of shape {other.shape}"
                return f"`{label}` is {first}, and {size} in `{one.path}`, of shape {one.shape}"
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
                yield Candidate(f"name the axes of `{operands[index].path}` {how}", code, edits)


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
        return misfit(f"{start} {rule}", operands, fix)
    m, n = image.shape[1], kernel.shape[1]
    if m == n or (call.site and call.site.argument(6, "dimension_numbers")):
        return None
    summary = "transpose them to NCHW and OIHW, or tell `conv_general_dilated` their layout."
    fix = Candidate(summary, 'dimension_numbers=("NHWC", "HWIO", "NHWC")')
    rule = f"By default channels are axis 1 of both, and there they have {m} and {n}."
    return misfit(f"{start} {rule}", operands, fix)
