"""Whether an iterator is sure to end, told without advancing it."""

from __future__ import annotations

import dis
from collections.abc import MappingView
from types import GeneratorType
from typing import Any

import numpy as np

_COLLECTIONS: list[Any] = [[], (), "", b"", range(0), {0}, {}.keys(), {}.values(), {}.items()]
_OVER_COLLECTIONS: set[Any] = {type(iter(each)) for each in _COLLECTIONS}
_OVER_COLLECTIONS |= {type(reversed([])), reversed}
_BY_INDEX = type(iter(np.empty(0)))


def is_finite(lazy: Any, depth: int = 8) -> bool:
    """False where it is not known, as for a generator function or a class of the user's."""
    cls = type(lazy)
    if cls in _OVER_COLLECTIONS or issubclass(cls, range | MappingView | np.ndarray):
        return True
    sources: list[Any] = []
    if cls in (map, filter, zip, enumerate, _BY_INDEX):
        sources = [*lazy.__reduce__()[1]]  # what it draws from: it ends with the first that ends
    elif cls is GeneratorType and (frame := lazy.gi_frame):
        if str(frame.f_globals.get("__name__")).startswith("jax."):
            return True  # the rows of an array
        loops = [each for each in dis.get_instructions(lazy.gi_code) if each.opname == "FOR_ITER"]
        # A generator expression has its first iterable under this name, and makes the others later.
        sources = [frame.f_locals.get(".0")] if len(loops) == 1 else []
    return depth > 0 and any(is_finite(each, depth - 1) for each in sources)
