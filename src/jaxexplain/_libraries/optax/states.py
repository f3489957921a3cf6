"""Optax: which of two trees is an optimiser's state, or its mask or labels."""

from __future__ import annotations

from itertools import islice

from jaxexplain._evidence.mismatches import Mismatch, Side
from jaxexplain._values.objects import package_of
from jaxexplain._values.trees import leaves, type_of


def is_state(side: Side) -> bool:
    """Whether it is a part of a state, and so has the structure that `init` was given."""
    return any(package_of(type_of(holder)) == "optax" for holder in side.holders)


def is_mask(side: Side, mismatch: Mismatch) -> bool:
    kinds = (type(leaf.value) for leaf in islice(leaves(side.value), 1))
    return mismatch.call.package == "optax" and next(kinds, None) in (str, bool)
