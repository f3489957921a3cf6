"""What a NumPy array of dtype object holds: types and positions, never the values."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from jaxexplain._evidence.suspects import Suspect
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._rules.risks import what_is_lost
from jaxexplain._rules.wording import listing

MAX_ITEMS = 200_000


class Contents:
    def __init__(self, array: np.ndarray[Any, Any]) -> None:
        self.array = np.asarray(array)
        self.items: list[Any] = self.array.flat[:MAX_ITEMS].tolist()
        self.is_sampled = array.size > MAX_ITEMS

    @cached_property
    def types(self) -> Counter[type]:
        return Counter(map(type, self.items))

    @property
    def type_names(self) -> str:
        names = list(dict.fromkeys(cls.__name__ for cls, _ in self.types.most_common()))
        return listing(names)

    @property
    def sampling_note(self) -> str | None:
        return f"Only its first {MAX_ITEMS:,} items were looked at." if self.is_sampled else None

    def all_are(self, *classes: type) -> bool:
        return bool(self.types) and all(issubclass(cls, classes) for cls in self.types)

    def positions_of(self, cls: type) -> list[int]:
        return [index for index, item in enumerate(self.items) if type(item) is cls]

    def index(self, position: int) -> list[int]:
        return [int(i) for i in np.unravel_index(position, self.array.shape)]


def lost_from_numbers(suspect: Suspect) -> str | None:
    """What JAX's types lose of Python's numbers, in a list or a range."""
    items = suspect.value[:MAX_ITEMS]

    array = attempt(np.array, items)
    is_product = suspect.call is not None and suspect.call.name in ("prod", "cumprod")
    if is_product and array is not UNKNOWN and array.dtype.kind == "i":
        with np.errstate(over="ignore"):
            if not np.abs(array.astype(float)).clip(1).prod() < 2**31:
                return "the product, which does not fit in a 32-bit integer"
    return what_is_lost(array)
