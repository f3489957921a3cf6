"""Shapes that do not broadcast: in arithmetic, in `where`, and into `x.at[i].set(v)`."""

from __future__ import annotations

from itertools import combinations

import jax.numpy as jnp

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.templates import with_operator
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.array_checks import broadcast_target, clashing_shapes, indexing, is_contracting
from jaxexplain._origins.sides import Aspect
from jaxexplain._rules.arrays._fitting import broadcasts, fitted, only_if_alone, transposed, turned
from jaxexplain._rules.arrays._operands import (
    Operand,
    Shape,
    clash,
    indexed_at,
    misfit,
    operand,
    operands_of,
)
from jaxexplain._rules.conversion import advice, code_of, made_to_fit
from jaxexplain._rules.finding import Finding
from jaxexplain._source import forms
from jaxexplain._source.operands import is_summed
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.trees import is_node


def broadcasting(evidence: Evidence, call: Call) -> Finding | None:
    # Only the operands that JAX was broadcasting: a function may reshape some of them first.
    clashing = {_trimmed(s) for _, frames in evidence.attempts for s in clashing_shapes(frames)}
    operands = [one for one in operands_of(call)[:8] if _trimmed(one.shape) in clashing]
    pairs = [(a, b) for a, b in combinations(operands, 2) if not broadcasts(a.shape, b.shape)]
    if not pairs or is_contracting(evidence.below):
        return None
    a, b = pairs[0]
    sizes = zip(a.shape[::-1], b.shape[::-1], strict=False)
    m, n = next((m, n) for m, n in sizes if m != n and 1 not in (m, n))
    rule = f"Axes are matched from the right, where {m} meets {n}."
    fixes = _ways_to_fit(a, b, call.site) or _different_lengths(a, b, m, n)
    message = f"{a.has_shape} and {b.has_shape}, which do not broadcast. {rule}"
    return misfit(message, [a, b], *fixes, about=clash(a.shape, b.shape))


def _trimmed(shape: Shape) -> Shape:
    return _trimmed(shape[1:]) if shape[:1] == (1,) else shape


def _ways_to_fit(a: Operand, b: Operand, site: Site | None) -> list[Candidate]:
    if found := _scores_against_labels(*((a, b) if a.rank > b.rank else (b, a)), site):
        return [found]
    if a.rank != b.rank:
        return fitted(a, b.shape) if a.rank < b.rank else fitted(b, a.shape)
    if broadcasts(turned(a.shape), b.shape):
        # A lone row or column is the one that lies the wrong way; so is one just transposed.
        likely = [one for one in (b, a) if 1 in one.shape[-2:] or one.path.endswith(".T")]
        return only_if_alone([transposed(one) for one in likely or (b, a)])
    match site and site.form:
        case forms.Binary(left, "*") if is_summed(left.parent):
            return []
        case forms.Binary(left, "*") if a.shape[-1:] == b.shape[-2:-1]:
            summary = "`*` multiplies item by item. The matrix product is `@`."
            check = "that a matrix product is what you meant"
            return [Candidate(summary, edits=[with_operator(left, "*", "@")], check=check)]
    return []


def _scores_against_labels(scores: Operand, labels: Operand, site: Site | None) -> Candidate | None:
    """With a new axis the comparison would go through, and hardly ever be true."""
    form = site.form if site else None
    if not (isinstance(form, forms.Comparison) and form.operators in (["=="], ["!="])):
        return None
    is_real, is_whole = (
        jnp.issubdtype(scores.value.dtype, jnp.floating),
        jnp.issubdtype(labels.value.dtype, jnp.integer),
    )
    if not (is_real and is_whole and scores.shape[:-1] == labels.shape):
        return None
    summary = f"if `{scores.path}` has a score for each class, compare the class that scores most."
    check = "that its last axis is that of the classes"
    return made_to_fit([scores], summary, "{}.argmax(axis=-1)", check=check)


def _different_lengths(a: Operand, b: Operand, m: int, n: int) -> list[Candidate]:
    if a.shape[1:] != b.shape[1:]:
        return []
    longer = code_of(a if m > n else b)
    paired = Candidate(
        f"`{longer}` has one item more. To pair them, slice it.",
        f"{longer}[1:]  # or {longer}[:-1]",
        only_fits=True,
    )
    pairwise = Candidate(
        "to combine every item of one with every item of the other, add axes.",
        f"{code_of(a)}[:, None]  # against {code_of(b)}[None, :]",
        only_fits=True,
    )
    return [paired] if abs(m - n) == 1 else [pairwise] * (a.rank > 1)


def leaf_by_leaf(evidence: Evidence, call: Call) -> Finding | None:
    """In `tree.map` and in optimisers: the path at which two trees' leaves do not broadcast."""
    names = ("tree.map", "apply_updates", "update")
    maps = [each for each in evidence.calls if each.name in names and each.direct]
    clashing = {_trimmed(shape) for shape in clashing_shapes(evidence.below)}
    trees = [a for a in maps[-1].arguments if is_node(a.value)][:3] if maps and clashing else []
    seen: dict[str, Operand] = {}
    for tree in trees:
        for at in evidence.walker.find(
            tree.value, lambda v: is_array(v) and _trimmed(v.shape) in clashing
        ):
            leaf = Operand(tree.name, at.value, tree.site, keys=at.keys)
            other = seen.setdefault(at.suffix, leaf)
            if not broadcasts(other.shape, leaf.shape):
                rule = "The trees are combined leaf by leaf, and these do not broadcast."
                fixes = [*map(advice, fitted(leaf, other.shape))]
                message = f"At `{at.suffix}`, {other.has_shape} and {leaf.has_shape}. {rule}"
                return misfit(message, [other, leaf], *fixes, about=clash(other.shape, leaf.shape))
    return None


def assignment(evidence: Evidence, call: Call) -> Finding | None:
    """`x.at[i].set(v)` and `broadcast_to(v, shape)`."""
    target, operands = broadcast_target(evidence.below), operands_of(call)
    indexed = indexing(evidence.below)
    if target is None or not operands or not (indexed or call.name in ("broadcast_to", "full")):
        return None
    value, fixes = operands[0], fitted(operands[0], target)
    if not indexed:
        rule = f"does not broadcast to {target}. Axes are matched from the right."
        return misfit(f"{value.has_shape}, which {rule}", [value], *fixes)
    site, key = indexed_at(call.site)
    where = f"`{key.parent.brief}`" if key else "the index"
    both = [value, *filter(None, [operand("the array", indexed[0], site)])]
    message = f"{value.has_shape}, but {where} selects shape {target}."
    about = clash(value.shape, target)[:1]
    if about[0].aspect is Aspect.AXIS and indexed[0].shape[-value.rank :] == target[-value.rank :]:
        about *= 2
    return misfit(message, both, *fixes, about=about)
