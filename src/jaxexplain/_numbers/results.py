"""The arrays in what a function returned, also in objects that JAX does not look into."""

from __future__ import annotations

import cmath
import functools
from collections import deque
from collections.abc import Iterator
from types import FunctionType, MappingProxyType, MethodType
from typing import Any

import jax
import numpy as np

from jaxexplain._values.kinds import Kind, describe, kind_of
from jaxexplain._values.objects import closure_of, is_a
from jaxexplain._values.records import parts_of
from jaxexplain._values.trees import Key


def is_data(leaf: object) -> bool:
    """Python's finite numbers stay as they are, so that the function may branch on them."""
    if isinstance(leaf, np.ndarray | np.generic):
        return leaf.dtype.kind in "biufcV" and leaf.dtype.names is None
    is_number = isinstance(leaf, float | complex)
    return isinstance(leaf, jax.Array) or (is_number and not cmath.isfinite(leaf))  # type: ignore[arg-type]


def arrays_in(tree: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each with its path. A part that may hold a NaN, and cannot be looked into, is refused."""
    pairs = jax.tree_util.tree_leaves_with_path(tree)
    pending = deque((path_of(keys), leaf, False) for keys, leaf in pairs)
    seen: dict[int, object] = {}
    while pending:
        path, value, is_captured = pending.popleft()
        if is_data(value):
            # What a function captured from elsewhere, such as a mask of infinities, is no result.
            if not is_captured or isinstance(value, jax.core.Tracer):
                yield path, value
        elif id(value) not in seen:
            seen[id(value)] = value
            is_function = kind_of(value) is Kind.CALLABLE
            if not is_captured and _is_sealed(value):
                raise TypeError(
                    f"find_nan() cannot look for a NaN in `{path}`, which is {describe(value)}. "
                    "Give it a function that returns the arrays themselves."
                )
            for key, part in reversed(_parts(value)):
                pending.appendleft((f"{path}{key}", part, is_captured or is_function))


def path_of(keys: tuple[Any, ...]) -> str:
    return str(keys[0].key) + jax.tree_util.keystr(keys[1:])


def _is_sealed(value: object) -> bool:
    kind = kind_of(value)
    is_record = isinstance(value, np.ndarray | np.void) and value.dtype.names is not None
    return kind is Kind.FOREIGN or (kind is Kind.LAZY and type(value) is not range) or is_record


def _parts(value: Any) -> list[tuple[Key, Any]]:
    if type(value) is FunctionType:
        held = {**closure_of(value), "defaults": (value.__defaults__, value.__kwdefaults__)}
        return [(Key(name, True), each) for name, each in held.items()]
    if type(value) is MethodType:
        return [(Key("__self__", True), value.__self__)]
    if is_a(value, functools.partial):
        return [(Key(name, True), getattr(value, name)) for name in ("func", "args", "keywords")]
    if type(value) is MappingProxyType:
        return parts_of(dict(value), None)
    if is_a(value, deque, set, frozenset) or kind_of(value) is Kind.OBJECT_ARRAY:
        return parts_of(list(getattr(value, "flat", value)), None)
    return parts_of(value, None)
