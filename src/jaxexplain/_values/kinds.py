"""What a value is to JAX, and how to say so without showing the user's data."""

from __future__ import annotations

import enum
import functools
from collections.abc import Iterator, MappingView
from types import MethodType
from typing import Any

import jax
import numpy as np

from jaxexplain._guard import UNKNOWN
from jaxexplain._values.annotations import annotations_of
from jaxexplain._values.arrays import array_type, is_jax_array, is_tracer
from jaxexplain._values.objects import attribute, class_attribute, is_a, package_of
from jaxexplain._values.ownership import JAX_PACKAGES
from jaxexplain._values.registry import is_node_class
from jaxexplain._values.trees import Outline, children, is_node, key_text, type_of

_ARRAY_LIBRARIES = frozenset(
    {"PIL", "cupy", "dask", "pandas", "polars", "pyarrow", "tensorflow", "torch", "xarray", "h5py"}
)
_SCALAR_MODULES = frozenset({"datetime", "decimal", "fractions", "sympy", "mpmath"})
_FUNCTION_MODULES = frozenset({"builtins", "functools", "numpy", "operator", *JAX_PACKAGES})


class Kind(enum.Enum):
    ARRAY = "an array or a number"  # the only kind that JAX accepts as a leaf
    NONE = "None"
    SEQUENCE = "a list or a tuple"
    CONTAINER = "any other pytree node"
    OBJECT_ARRAY = "a NumPy array of dtype object"
    STRING = "a string or an array of strings"
    UNSUPPORTED = "a scalar or dtype that JAX has no type for"
    FOREIGN = "another library's array or table"
    LAZY = "an iterator, range or view"
    CALLABLE = "a function or a class"
    SUBCLASS = "an unregistered subclass of a pytree"
    INSTANCE = "an instance of any other class"


NODE_KINDS = (Kind.NONE, Kind.SEQUENCE, Kind.CONTAINER)


def kind_of(value: Any) -> Kind:
    cls = type(value)
    if cls is int:
        bits = 63 if jax.config.jax_enable_x64 else 31  # type: ignore[attr-defined,unused-ignore]
        return Kind.ARRAY if -(2**bits) <= value < 2**bits else Kind.UNSUPPORTED
    if cls is list or cls is tuple:
        return Kind.SEQUENCE
    if cls is str and not is_node(value):
        return Kind.STRING
    if cls is np.ndarray:
        return _kind_of_dtype(value.dtype)
    if is_node(value):
        return Kind.NONE if value is None else Kind.CONTAINER
    if is_a(value, np.ndarray, np.generic) and not is_a(value, np.ma.MaskedArray):
        return _kind_of_dtype(value.dtype)
    if is_jax_array(value):
        return Kind.ARRAY
    return Kind.SUBCLASS if pytree_base(cls) else _kind_of_class(cls)


@functools.lru_cache(maxsize=128)
def _kind_of_dtype(dtype: np.dtype[Any]) -> Kind:
    if dtype.kind == "O":
        return Kind.OBJECT_ARRAY
    if dtype.kind in "UST":
        return Kind.STRING
    too_wide = dtype.itemsize > {"f": 8, "c": 16}.get(dtype.kind, dtype.itemsize)
    raw = dtype.kind == "V" and dtype.type in (np.void, np.record) and dtype != jax.dtypes.float0
    return (
        Kind.UNSUPPORTED
        if dtype.kind in "mM" or too_wide or raw or not dtype.isnative
        else Kind.ARRAY
    )


def _kind_of_class(cls: type) -> Kind:
    package = package_of(cls)
    if issubclass(cls, int | float | complex):
        return Kind.ARRAY
    if issubclass(cls, str | bytes):
        return Kind.STRING
    if any(package_of(base) in _SCALAR_MODULES for base in cls.__mro__):
        return Kind.UNSUPPORTED
    if (
        package in _ARRAY_LIBRARIES
        or str(cls.__module__).startswith("scipy.sparse")
        or issubclass(cls, np.ma.MaskedArray)
    ):
        return Kind.FOREIGN
    if issubclass(cls, Iterator | MappingView | range):
        return Kind.LAZY
    is_callable = class_attribute(cls, "__call__") is not UNKNOWN
    if issubclass(cls, type) or (is_callable and package in _FUNCTION_MODULES):
        return Kind.CALLABLE
    if package not in JAX_PACKAGES:
        return Kind.INSTANCE
    has_dtype = "dtype" in dir(cls) or "dtype" in annotations_of(cls)
    return Kind.ARRAY if has_dtype else Kind.INSTANCE


def pytree_base(cls: type) -> type | None:
    """The nearest base of `cls` that is a pytree."""
    return next((base for base in cls.__mro__[1:] if is_node_class(base)), None)


def describe(value: Any) -> str:
    """`float32[2,3]`, `a list of 3`, `a Config`: the type and shape, and never the contents."""
    cls = type_of(value)
    if value is None:
        return "None"
    if value is UNKNOWN:
        return "a value"
    if cls in (bool, int, float, complex):
        return f"a Python {cls.__name__}"
    if found := array_type(value):
        if is_a(value, np.ndarray, np.generic):
            return f"a NumPy {found}"
        return f"a traced {found}" if is_tracer(value) else str(found)
    if cls in (list, tuple):
        return f"a {cls.__name__} of {len(value):,}" if value else f"an empty {cls.__name__}"
    if cls is dict:
        keys = [key_text(key) for key, _ in zip(value, range(5), strict=False)]
        more = ", ..." if len(value) > 5 else ""
        return f"a dict with keys {', '.join(keys)}{more}" if keys else "an empty dict"
    if type(value) is not Outline and kind_of(value) is Kind.CALLABLE:
        what = "class" if is_a(value, type) else "function"
        return f"the {what} `{name}`" if (name := name_of(value)) else f"a {what}"
    return with_article(cls.__name__)


def name_of(function: Any) -> str | None:
    while is_a(function, functools.partial):
        function = function.func
    name = attribute(function.__func__ if is_a(function, MethodType) else function, "__name__")
    return name if type(name) is str else None


def with_article(noun: str) -> str:
    return f"{'an' if noun.lstrip('`_')[:1].lower() in tuple('aeio') else 'a'} {noun}"


def holds_jax_array(tree: Any, depth: int = 6) -> bool:
    """Whether one of the first few leaves of a tree is a JAX array or a tracer."""
    if is_jax_array(tree):
        return True
    return depth > 0 and any(holds_jax_array(child, depth - 1) for _, child in children(tree, 6))
