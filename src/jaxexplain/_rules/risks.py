"""What can go wrong with the kinds of edit that several rules make. Each completes "check ..."."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np

FEW_VALUES = "that it takes few values: each compiles again"
UNCHANGING = "that nothing it holds or reads changes later: the trace keeps the old values"
STATIC = f"{FEW_VALUES}; and {UNCHANGING}"
NO_SCHEDULE = "that it never has to change: it is no longer in the optimiser's state"
REGISTERED = (
    "which fields are data and which are static: JAX now traces the data of every instance, and "
    "rebuilds it from these fields alone"
)
IN_RANGE = "that every index is in range: JAX does not raise if one is not"
AT_UPDATE = (
    "that no index is out of range, which JAX ignores, and that nothing else holds the array: it "
    "keeps the old values"
)
FLOORED = "that rounding down is meant: `//` drops the remainder"
TRUNCATED = "that it holds whole numbers: any fraction is cut off"
ONE_ITEM = "that it has one item for every input, and not just for this one"
NO_UPDATE = "that the leaves with no update are meant to stay as they are"
WRITTEN_BACK = "that every change to the modules is meant to last"


def joined(*checks: str | None) -> str | None:
    """Each of them once."""
    parts = (part for check in checks if check for part in check.split("; and "))
    return "; and ".join(dict.fromkeys(parts)) or None


def narrowed() -> str | None:
    """For values that go from NumPy or Python to JAX, unless its 64-bit types are on."""
    is_narrow = jax.dtypes.canonicalize_dtype(float) == np.float32
    return "that 32 bits will do: JAX computes in float32 and int32" if is_narrow else None


def what_is_lost(array: Any, skips_nans: bool = False) -> str | None:
    """What to check when a NumPy array goes to JAX, whose types may be narrower."""
    if type(array) is not np.ndarray or array.dtype.kind not in "biufc":
        return "that its items keep their values"
    if array.dtype.kind == "b" or not array.size:
        return None
    native = np.dtype(array.dtype.name if array.itemsize <= 8 else f"{array.dtype.kind}8")
    dtype = jax.dtypes.canonicalize_dtype(native)
    if array.dtype.kind in "iu":
        fits = np.iinfo(dtype).min <= int(array.min()) and int(array.max()) <= np.iinfo(dtype).max
        return None if fits else f"its large integers, which do not fit in {dtype}"
    if skips_nans and np.isnan(array).any():
        return "its missing values: pandas skips them, and JAX gives NaN"
    sizes = np.abs(array[np.isfinite(array) & (array != 0)])
    limits = np.finfo(dtype)
    fits = not sizes.size or (limits.tiny <= sizes.min() and sizes.max() <= limits.max)
    if not fits:
        return f"its very large or small values, which do not fit in {dtype}"
    spread = np.ptp(sizes) if sizes.size else 0
    is_blurred = sizes.size and 0 < spread < sizes.max() * limits.eps * 1e3
    return f"the small differences between its values, which {dtype} loses" if is_blurred else None
