"""The dtypes of an operation's operands do not fit it, or each other."""

from __future__ import annotations

import jax.numpy as jnp

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._edits.templates import with_operator
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax import array_checks as checks
from jaxexplain._jax import array_messages as wording
from jaxexplain._libraries.assertions import broken_annotation, chex_refused_dtype
from jaxexplain._libraries.layers import layer_in
from jaxexplain._origins.sides import DTYPE
from jaxexplain._rules.arrays._library_shapes import input_of, other_loss
from jaxexplain._rules.arrays._operands import (
    Operand,
    complaint,
    misfit,
    operand,
    operands_of,
    title_of,
)
from jaxexplain._rules.conversion import advice, code_of, expression_of, made_to_fit
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.trees import Key

_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor", "invert", "bitwise_not")
_AS_INTEGERS = "if it holds whole numbers, convert it to integers."


@rule(
    "dtype-mismatch", is_symptom=True, check="that the values keep their meaning in the new dtype"
)
def dtype_mismatch(evidence: Evidence) -> Finding | None:
    if annotated := _against_annotation(evidence):
        return annotated
    call = evidence.call
    if call is None or not _is_about_dtypes(evidence, call) or evidence.suspects:
        return None
    operands = [*filter(_is_data, operands_of(call, call.name == "jvp" or not call.traces))]
    if layer := layer_in(evidence.below):
        operands = [input_of(layer, operands)]
    if not operands or wording.TYPED_KEY.search(evidence.message):
        return None
    return (
        _bitwise(call, operands)
        or _uneven_indices(evidence, call)
        or _needs_integers(evidence, call, operands)
        or _unequal(evidence, call, operands)
        or _unaccepted(evidence, call, operands)
    )


def _is_data(one: Operand) -> bool:
    """A Python integer may be an axis or a size instead."""
    is_plain = one.rank or not one.type.weak or one.type.has(jnp.inexact)
    return bool(is_plain) or one.name in checks.DATA_PARAMETERS


def _is_about_dtypes(evidence: Evidence, call: Call) -> bool:
    is_alone = call.traces and len(evidence.failing_calls) < 2
    if call.name != "jvp" and (is_alone or checks.raised_by_transformation(evidence.below)):
        return False
    if checks.refused_dtypes(evidence.below) or chex_refused_dtype(evidence):
        return True
    if not isinstance(evidence.error, TypeError | ValueError) or not evidence.below:
        return False
    is_worded_so = wording.is_about_dtypes(evidence.message, call.name == "jvp")
    return is_worded_so and call.name not in ("getitem", "tree.map")


def _cast(odd: list[Operand], dtype: str, summary: str) -> Candidate:
    has_number = any(one.type.weak and not one.rank for one in odd)  # with no `astype`, perhaps
    template = f"{ref('jax.numpy.asarray')}({{}}, " if has_number else "{}.astype("
    return made_to_fit(odd, summary, f"{template}{dtype})")


def _bitwise(call: Call, operands: list[Operand]) -> Finding | None:
    form, is_shift = call.site and call.site.form, call.name.endswith("_shift")
    floats = [one for one in operands if one.type.has(jnp.inexact)]
    if not floats or not (call.name in _BITWISE or is_shift or getattr(form, "operator", 0) == "~"):
        return None
    rule = "bitwise operators take only booleans and integers."
    message = f"`{floats[0].path}` is {floats[0].type.dtype}, and {rule}"
    if call.site and (bracketed := _bracketed(call.site)):
        message += " They bind more tightly than comparisons, so this one got the numbers."
        return misfit(message, floats, bracketed)
    match form:
        case forms.Binary(left, "^", right) if operands[-1].type.weak:
            is_simple = not (left.is_a(forms.Binary, forms.Unary) or right.is_a(forms.Binary))
            edits = [with_operator(left, "^", "**")] if is_simple else []
            summary = "`^` is exclusive or. A power is written `**`."
            fix = Candidate(summary, edits=edits, check="that a power is what you meant")
            return misfit(message, operands, fix)
    as_flags = _cast(floats, "bool", "if it holds flags, convert it to booleans.")
    as_bits = _cast(floats, "int", _AS_INTEGERS)
    if is_shift or any(one.type.has(jnp.integer) for one in operands):
        return misfit(message, floats, as_bits, advice(as_flags), about=[DTYPE])
    return misfit(message, floats, as_flags, advice(as_bits), about=[DTYPE])


def _bracketed(site: Site) -> Candidate | None:
    """`a > 0 & b < 1` becomes `(a > 0) & (b < 1)`."""
    match site.parent.form, site.form:
        case forms.Comparison([a, middle, d], [p, q]), forms.Binary(b, both, c) if middle == site:
            code = f"({a.text} {p} {b.text}) {both} ({c.text} {q} {d.text})"
            edits, check = [replace(site.parent, code)], "that two comparisons are what you meant"
            return Candidate("put each comparison in brackets.", edits=edits, check=check)
    return None


def _uneven_indices(evidence: Evidence, call: Call) -> Finding | None:
    """The starts of a dynamic slice need one integer type, and a Python int has the default one."""
    given = next((a for a in call.arguments if a.name in checks.INDEX_PARAMETERS), None)
    if given is None or type(given.value) not in (tuple, list):
        return None
    parts = [operand(given.name, v, given.site, Key(i)) for i, v in enumerate(given.value[:8])]
    indices = [one for one in parts if one and one.type.has(jnp.integer)]
    typed = [one for one in indices if not (one.type.weak or _is_literal(one))]
    if (
        len(indices) < len(parts)
        or not typed
        or not wording.UNEVEN_INDICES.search(evidence.message)
    ):
        return None
    model = max(typed, key=_breadth)
    odd = [one for one in indices if one not in typed or one.type.dtype != model.type.dtype]
    dtype = ref(f"jax.numpy.{model.type.dtype}")
    return (
        misfit(
            f"{title_of(call)} needs one integer type for all its indices, and `{model.path}` is "
            f"{model.type.dtype} where `{odd[0].path}` is not.",
            [model, *odd],
            made_to_fit(odd, f"give them all the type {model.type.dtype}.", dtype + "({})"),
            about=[DTYPE, DTYPE],
        )
        if odd
        else None
    )


def _is_literal(one: Operand) -> bool:
    site = expression_of(one)
    return site is not None and site.is_a(forms.Literal)


def _needs_integers(evidence: Evidence, call: Call, operands: list[Operand]) -> Finding | None:
    floats = [one for one in operands if one.type.has(jnp.floating)]
    is_wanted = wording.WANTS_INTEGERS.search(evidence.message)
    if not (floats and is_wanted) or checks.refused_dtypes(evidence.below):
        return None
    takes_labels = call.name.endswith("integer_labels")
    odd = floats[-1] if takes_labels else floats[0]
    fix = other_loss(call, operands[0], odd) or _cast([odd], "int", _AS_INTEGERS)
    is_unclear = call.package == "chex" or (len(floats) > 1 and not takes_labels)
    message = f"`{odd.path}` is {odd.type.dtype}, and {title_of(call)} needs integers."
    return misfit(
        message, [odd], advice(fix) if is_unclear else fix, about=[DTYPE], proof=Proof.PRESENT
    )


def _unequal(evidence: Evidence, call: Call, operands: list[Operand]) -> Finding | None:
    data = [o for o in operands if o.name not in checks.CONDITIONS + checks.INDEX_PARAMETERS]
    if len({o.type.dtype for o in data}) < 2 or not wording.WANTS_ONE_DTYPE.search(
        evidence.message
    ):
        return None
    # Floats over integers, so that nothing is cut off. But a buffer keeps a dtype that was chosen.
    is_chosen = data[0].type.has(jnp.inexact) or jnp.dtype(data[0].type.dtype).itemsize < 4
    model = data[0] if "update" in call.name and is_chosen else max(data, key=_breadth)
    site, wanted = expression_of(model), model.type.dtype
    odd = [one for one in data if one.type.dtype != wanted]
    is_named = site and site.path and is_array(site.value) and site.value.dtype != "float64"
    dtype = f"{model.path}.dtype" if is_named else ref(f"jax.numpy.{wanted}")
    reason = f"{title_of(call)} needs one dtype"
    if wording.NO_PROMOTION.search(evidence.message):
        reason = "no implicit promotion joins them here"
    return misfit(
        f"`{odd[0].path}` is {odd[0].type.dtype} and `{model.path}` is {wanted}, but {reason}.",
        [odd[0], model],
        _cast(odd, dtype, f"convert `{odd[0].path}` to {wanted}."),
        about=[DTYPE, DTYPE],
        proof=Proof.PRESENT if call.traces else Proof.FAILED,
    )


def _breadth(one: Operand) -> tuple[int, ...]:
    has, size = one.type.has, jnp.dtype(one.type.dtype).itemsize
    return has(jnp.complexfloating), has(jnp.inexact), not one.type.weak, size


def _unaccepted(evidence: Evidence, call: Call, operands: list[Operand]) -> Finding:
    odd = [o for o in operands if wording.names_dtype(evidence.message, o.type.dtype)] or operands
    first, code = odd[0], code_of(odd[0])
    fix = None
    if first.name in checks.CONDITIONS:
        fix = _cast([first], "bool", "make the condition boolean.")
    elif first.type.has(jnp.complexfloating):
        fix = Candidate(f"take `{code}.real` or `{ref('jax.numpy.abs')}({code})` first.")
    elif first.type.has(jnp.bool_):
        summary = "to count with booleans, convert them. To negate or compare them, use `~` or `^`."
        fix = Candidate(summary, f"{code}.astype(int)")
    elif first.type.has(jnp.integer) and wording.WANTS_FLOATS.search(evidence.message):
        fix = _cast([first], "float", f"{title_of(call)} computes in floats: convert it.")
        fix = advice(fix) if call.package == "chex" else fix
    refusal = f"which {title_of(call)} does not take: {complaint(evidence)}."
    return misfit(
        f"`{first.path}` is {first.type.dtype}, {refusal}",
        odd,
        fix,
        about=[DTYPE],
        proof=Proof.PRESENT,
    )


def _against_annotation(evidence: Evidence) -> Finding | None:
    broken = broken_annotation(evidence)
    if not broken or not broken.is_dtype:
        return None
    given = Operand(broken.argument.name, broken.argument.value, broken.argument.site)
    kind = {"Flo": "float", "Int": "int", "Boo": "bool"}.get(broken.annotation[:3])
    summary = "convert it with `.astype`, or correct the annotation."
    fix = _cast([given], kind, summary) if kind else Candidate(summary)
    message = f"`{given.name}` is {given.type.dtype}, but is annotated `{broken.annotation}`."
    return misfit(message, [given], fix, about=[DTYPE], proof=Proof.PRESENT)
