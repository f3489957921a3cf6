"""A place at which two trees of arrays differ: the words for it, and the edit that removes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxexplain._edits import trees
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import append, replace
from jaxexplain._rules.remedies import MAX_PATCHED
from jaxexplain._rules.wording import listing
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import items_of, same_shape, shapes_agree, sketch, traced_type
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.differences import Difference, How
from jaxexplain._values.kinds import describe
from jaxexplain._values.trees import key_text, type_of

MAX_SHOWN = 4
_ZEROS = "that zeros are the right values for what it lacked"
_KINDS = (np.bool_, np.integer, np.floating, np.complexfloating)


def aspects(changes: Sequence[Difference]) -> str:
    """`shape and dtype`"""
    return listing(list(dict.fromkeys(map(_aspect, changes))))


def _aspect(change: Difference) -> str:
    if change.how is How.LEAF:
        return "dtype" if same_shape(change.left, change.right) else "shape"
    return "static data" if change.how is How.STATIC else "structure"


def sides(change: Difference) -> tuple[str, str]:
    """What is on the left and on the right, as far as they differ."""
    left, right = change.left, change.right
    if change.how is How.STATIC:
        return describe(left), "one with other static fields"
    if change.how is How.KEYS and type_of(left) not in (tuple, list):
        kind = type_of(left).__name__
        ours, theirs = (
            listing([key_text(key.name) for key in keys])
            for keys in (change.only_left, change.only_right)
        )
        return (
            f"a {kind} with {ours}" if ours else f"a {kind} without {theirs}",
            f"one with {theirs}" if theirs else "one without",
        )
    if {type(left), type(right)} == {tuple, list}:
        return describe(left), describe(right)
    return sketch(left), sketch(right)


def the_rest(changes: Sequence[Difference], change: Difference) -> str:
    """The last of those shown tells how many more there are."""
    is_last = len(changes) > MAX_SHOWN and change is changes[MAX_SHOWN - 1]
    return f", and {len(changes) - MAX_SHOWN:,} more differ" if is_last else ""


def kind_rank(found: ArrayType) -> int:
    """bool < integer < float < complex"""
    return next((rank for rank, kind in enumerate(_KINDS) if found.has(kind)), -1)


def differs_by_ones(a: ArrayType, b: ArrayType) -> bool:
    return [size for size in a.shape if size != 1] == [size for size in b.shape if size != 1]


def are_repacked(a: Any, b: Any) -> bool:
    """Whether they are the same items in two kinds of sequence."""
    return bool(items_of(a) and items_of(b)) and shapes_agree(items_of(a), items_of(b))


def conformed(summary: str, places: Sequence[Site], present: Any, wanted: Any) -> Candidate:
    """Give the value at the first of its `places` another's type, with zeros for what it lacks."""
    have, want, site = traced_type(present), traced_type(wanted), next(iter(places), None)
    if have and want and trees.is_numeric(have) and trees.is_numeric(want):
        if have.shape == want.shape:
            edits = [trees.recast(site, have, want)] if site else []
            return Candidate(summary, f"(...).astype({trees.dtype_text(want)})", edits)
        if differs_by_ones(have, want):
            suffix = f".reshape({want.shape})" if 1 in want.shape else ".squeeze()"
            return Candidate(summary, f"(...){suffix}", [append(site, suffix)] if site else [])
        edits = [trees.broadcast(site, have, want)] if site else []
        return Candidate(summary, trees.zeros(want), edits)
    if type(present) is type(wanted) is dict:
        near = places[-1] if places else None
        lacking = [key for key in wanted if key not in present][:MAX_PATCHED]
        added = {key: trees.zeros(wanted[key], near) for key in lacking}
        code = trees.display(added, [*added.values()], near)
        return Candidate(summary, code, trees.add_entries(places, added), check=_ZEROS)
    if are_repacked(present, wanted):
        return Candidate(summary, edits=trees.repack(site, present, wanted) if site else [])
    zeros = trees.zeros(wanted, site)
    edits = [replace(site, zeros)] if site and site.literal is None and zeros else []
    return Candidate(summary, zeros, edits, check=_ZEROS)


def unpatchable(change: Difference) -> Candidate | None:
    """Advice for the differences of which either side may be the wrong one."""
    if change.how is How.STATIC:
        return Candidate(
            f"keep the static fields of `{type_of(change.left).__name__}` the same. One that "
            "changes has to be a data field that holds an array."
        )
    if change.only_left and change.only_right:
        return Candidate("spell the keys alike on both sides.")
    return None
