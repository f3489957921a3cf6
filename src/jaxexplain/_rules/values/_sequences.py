"""Whether nested lists have the shape of an array, and what to do if not."""

from __future__ import annotations

from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._source import forms
from jaxexplain._values.arrays import PYTHON_NUMBERS, array_type

MAX_RANK = 32


def shape_of(value: Any, depth: int = 0) -> tuple[int, ...] | None:
    """The shape that `jnp.array` would give it. None if it is ragged, or not all numbers."""
    if type(value) not in (list, tuple):
        found = array_type(value)
        return found.shape if found else None
    if depth > MAX_RANK:
        return None
    if all(type(item) in PYTHON_NUMBERS for item in value):
        return (len(value),)
    first = shape_of(value[0], depth + 1)
    if first is None or any(shape_of(item, depth + 1) != first for item in value[1:]):
        return None
    return (len(value), *first)


def holds_only_numbers(value: Any) -> bool:
    """Of lists that have a shape: whether there is no array in them, only Python numbers."""
    if type(value) in (list, tuple):
        return all(map(holds_only_numbers, value))
    return type(value) in PYTHON_NUMBERS


def is_meant_as_array(suspect: Suspect) -> bool:
    """Whether a list or tuple is one array written out, and not several values kept together."""
    if shape_of(suspect.value) is None:
        return False
    made = suspect.origin
    if made is None or type(suspect.value) is list or holds_only_numbers(suspect.value):
        return True
    return not made.parent.is_a(forms.Return) and (not made.called or made.calls("builtins.tuple"))


def padding(shapes: list[tuple[int, ...]], rows: str) -> list[Candidate]:
    """The fixes for rows of these different shapes."""
    widths = [
        f"(0, {max(sizes)} - {f'row.shape[{axis}]' if axis else 'len(row)'})"
        if len(set(sizes)) > 1
        else "(0, 0)"
        for axis, sizes in enumerate(zip(*shapes, strict=False))
    ]
    width = widths[0] if len(widths) == 1 else f"({', '.join(widths)})"
    pad = f"{ref('jax.numpy.pad')}({ref('jax.numpy.asarray')}(row), {width})"
    filler = "Choose a filler that cannot change the result, or mask it."
    return [
        Candidate(f"pad the rows to one length. {filler}", f"[{pad} for row in {rows}]"),
        Candidate(
            f"join them end to end with `{ref('jax.numpy.concatenate')}`, and reduce each row's "
            f"share with `{ref('jax.ops.segment_sum')}`."
        ),
    ]
