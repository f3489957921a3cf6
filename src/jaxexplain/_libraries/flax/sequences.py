"""What Flax's recurrent and attention layers were given beside their input."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries.layers import MODULES
from jaxexplain._values.arrays import array_type, is_array
from jaxexplain._values.objects import attribute, is_instance_of
from jaxexplain._values.trees import leaves

Shape = tuple[int, ...]
_PAIRED = ("LSTMCell", "OptimizedLSTMCell")
_CELLS = (*_PAIRED, "GRUCell", "SimpleCell", "MGUCell")


@dataclass(frozen=True)
class Carry:
    cell: str
    given: Any
    wanted: Shape  # of each array in it
    is_pair: bool


@dataclass(frozen=True)
class Mask:
    given: Any
    wanted: Shape  # that it has to broadcast to
    is_decoding: bool


def _calls(evidence: Evidence) -> list[dict[str, Any]]:
    """The locals of each layer's call, outermost first."""
    frames = (f for f in evidence.below if f.package == "flax" and f.name == "__call__")
    return [f.locals for f in frames if is_instance_of(f.locals.get("self"), *MODULES)]


def unfit_carry(evidence: Evidence) -> Carry | None:
    for names in _calls(evidence):
        layer, inputs = names["self"], array_type(names.get("inputs"))
        is_loop = type(layer).__name__ == "RNN"
        cell = attribute(layer, "cell") if is_loop else layer
        given = names.get("initial_carry" if is_loop else "carry")
        batch = names.get("batch_dims") if is_loop else inputs and inputs.shape[:-1]
        sizes = (attribute(cell, name) for name in ("hidden_features", "features"))
        width = next((size for size in sizes if type(size) is int), None)
        kind = type(cell).__name__
        if kind not in _CELLS or given is None or width is None or type(batch) is not tuple:
            continue
        wanted, is_pair = (*batch, width), kind in _PAIRED
        shapes = [leaf.value.shape for leaf in leaves(given) if is_array(leaf.value)]
        # One step broadcasts a carry that a loop would refuse.
        fits = (s == wanted or (not is_loop and _broadcasts(s, wanted)) for s in shapes)
        if len(shapes) != 1 + is_pair or not all(fits):
            return Carry(kind, given, wanted, is_pair)
    return None


def unfit_mask(evidence: Evidence) -> Mask | None:
    for names in _calls(evidence):
        query, key = (array_type(names.get(name)) for name in ("query", "key"))
        mask = array_type(given := names.get("mask"))
        if not (query and key and mask) or len(query.shape) < 3 or len(key.shape) < 3:
            continue
        wanted = (*query.shape[:-3], query.shape[-2], query.shape[-3], key.shape[-3])
        is_decoding = names.get("decode", attribute(names["self"], "decode")) is True
        if not _broadcasts(mask.shape, wanted):
            return Mask(given, wanted, is_decoding)
    return None


def _broadcasts(shape: Shape, to: Shape) -> bool:
    pairs = zip(shape[::-1], to[::-1], strict=False)
    return len(shape) <= len(to) and all(size in (1, other) for size, other in pairs)
