"""Another library's array or table is used as a JAX array."""

from __future__ import annotations

from functools import partial

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._guard import attempt
from jaxexplain._rules.blame import blame, static_advice_note
from jaxexplain._rules.conversion import advice, converted, short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import joined, what_is_lost
from jaxexplain._rules.wording import listing
from jaxexplain._source import forms
from jaxexplain._values.arrays import is_tracer
from jaxexplain._values.kinds import Kind, with_article
from jaxexplain._values.objects import is_a, is_instance_of, package_of
from jaxexplain._values.tables import column_dtypes, is_numeric
from jaxexplain._values.trees import Place

_SPARSE = "jax.experimental.sparse.JAXSparse"
_UNLABELLED = "that nothing relies on its labels, or on more than its values"


@rule("foreign-array")
def foreign_array(evidence: Evidence) -> Finding | None:
    if sparse := _sparse_operand(evidence):
        return sparse
    meeting = _meeting_a_tracer(evidence)
    suspects = meeting or evidence.rejected(Kind.FOREIGN)
    if not suspects:
        return None
    first = suspects[0]
    problem = f"which {first.user} does not take for an array"
    if meeting:
        problem = "whose arithmetic is NumPy's and cannot take a traced value"
    message = f"`{first.path}` is {_describe(first)}, {problem}."
    fixes = _fixes(evidence, [s for s in suspects if type(s.value) is type(first.value)])
    notes = [static_advice_note(evidence, first)]
    return blame(suspects, message, fixes, what=_describe, notes=notes, root_cause=bool(meeting))


def _sparse_operand(evidence: Evidence) -> Finding | None:
    """JAX's own sparse arrays are pytrees, which `jax.numpy` does not take."""
    found = [s for s in evidence.rejected(Kind.CONTAINER) if is_instance_of(s.value, _SPARSE)]
    if not found:
        return None
    first, is_product = found[0], evidence.call and evidence.call.name in ("dot", "matmul")
    sparsify = ref("jax.experimental.sparse.sparsify")
    fixes = [
        Candidate("write the product with `@`, which it supports.") if is_product else None,
        Candidate(f"apply `{sparsify}` to the function, which then takes sparse arrays."),
        Candidate("if it is small, make it dense.", f"{short_name(first)}.todense()"),
    ]
    message = f"`{first.path}` is sparse, and {first.user} takes only dense arrays."
    return blame(
        found, message, fixes, what=lambda s: f"a {type(s.value).__name__}", root_cause=True
    )


def _meeting_a_tracer(evidence: Evidence) -> list[Suspect]:
    """The foreign operand of `matrix @ x` or `matrix.dot(x)`, where `x` is traced."""
    site, call = evidence.site, evidence.call
    if not (site and evidence.is_tracing and evidence.below and not evidence.below[0].is_jax):
        return []
    operands = call.arguments if call and call.name in ("dot", "multiply") else evidence.operands
    was_converted = evidence.error_is("jax.errors.TracerArrayConversionError")
    if site.is_a(forms.Subscript) or not (
        was_converted or any(is_tracer(o.value) for o in operands)
    ):
        return []
    foreign = [operand for operand in operands if operand.kind is Kind.FOREIGN]
    return [Suspect.at(Place(o.value), Role.OPERAND, o, None, proven=True) for o in foreign]


def _describe(suspect: Suspect) -> str:
    if is_a(suspect.value, np.ma.MaskedArray):
        return "a NumPy masked array"
    return with_article(f"{package_of(type(suspect.value))} {type(suspect.value).__name__}")


def _fixes(evidence: Evidence, suspects: list[Suspect]) -> list[Candidate]:
    first, convert = suspects[0], partial(converted, suspects, check=_UNLABELLED)
    value, name = first.value, short_name(first)
    if is_a(value, np.ma.MaskedArray):
        skip = f"skip them with `{ref('jax.numpy.nanmean')}` and its like."
        template = f"{{}}.filled({ref('numpy.nan')})"
        check = "that all that reads it skips NaN"
        filled = convert(f"fill the masked entries with NaN, and {skip}", template, check=check)
        code = first.receiver or evidence.site
        skips_nans = code and any("nan" in (call.method or "") for call in code.walk(forms.Call))
        both = f"{name}.filled(0), {ref('numpy.ma.getmaskarray')}({name})"
        as_two = Candidate("pass data and mask as two arrays.", both)
        return [filled if skips_nans else advice(filled), as_two]
    if package_of(type(value)) == "scipy":
        bcoo = f"{ref('jax.experimental.sparse.BCOO')}.from_scipy_sparse({name})"
        sparse = Candidate("keep it sparse, in JAX's own format.", bcoo)
        check = "that no `*` or `**` on it means a matrix product: now they go item by item"
        dense = convert("make it dense, since it is small.", "{}.toarray()", check=check)
        return [dense, sparse] if np.prod(value.shape, dtype=float) <= 1e6 else [sparse]
    if package_of(type(value)) == "torch":
        check = "that no gradient has to flow back into PyTorch"
        return [convert("convert it.", "{}.detach().cpu().numpy()", check=check)]
    if (columns := column_dtypes(value)) is None:
        return [convert("convert it to an array.", ref("numpy.asarray") + "({})")]
    is_table = is_instance_of(value, "pandas.DataFrame")
    if text := [column for column, dtype in columns.items() if not is_numeric(dtype)]:
        summary = f"drop or encode what is not numeric ({listing(text)}), then use `.to_numpy()`."
        how = 'select_dtypes("number").to_numpy(dtype=float)' if is_table else "factorize()[0]"
        return [Candidate(summary, f"{name}.{how}")]
    if is_table and _is_read_by_column(first):
        summary = "pass a dict of its columns, which the function can index in the same way."
        check = "that the function needs neither its index nor a table's methods"
        return [
            convert(
                summary, "{name: column.to_numpy() for name, column in {}.items()}", check=check
            )
        ]
    dtypes = columns.values()
    is_plain = len(set(map(str, dtypes))) == 1 and all(is_a(d, np.dtype) for d in dtypes)
    template = "{}.to_numpy()" if is_plain else "{}.to_numpy(dtype=float)"
    given = [argument for argument in first.call.arguments if argument.site] if first.call else []
    if first.role is Role.OPERAND and len(given) == 1:
        lost = what_is_lost(attempt(value.to_numpy), skips_nans=True) if is_plain else None
        whole = "that all of it is meant at once: pandas reduces column by column" * is_table
        summary = "take its values as an array."
        return [convert(summary, template, check=joined(lost, whole, _UNLABELLED))]
    summary = "take its values as an array. That drops the labels, so check their order."
    return [convert(summary, template)]


def _is_read_by_column(suspect: Suspect) -> bool:
    labels = [name for name in suspect.value.columns if type(name) is str]
    written = suspect.receiver.walk(forms.Literal) if suspect.receiver else ()
    return any(key.literal in labels and key.parent.is_a(forms.Subscript) for key in written)
