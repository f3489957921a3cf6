"""Whether an error can have anything to do with JAX, told without parsing a file."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from functools import partial
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.transformations import is_jit_disabled
from jaxexplain._source.frames import Frame
from jaxexplain._source.source import lines_of
from jaxexplain._values.arrays import is_jax_array
from jaxexplain._values.objects import (
    attribute,
    class_attribute,
    closure_of,
    is_a,
    package_of,
    stored_attributes,
)
from jaxexplain._values.ownership import BUILT_ON_JAX, JAX_PACKAGES, Owner, is_standard, runs_on_jax

_OURS = frozenset({*JAX_PACKAGES, *BUILT_ON_JAX, "jaxtyping"})
# What Python itself raises when it is a JAX value that is misused.
_MISUSES = (TypeError, AttributeError, ValueError, IndexError, RuntimeError, OverflowError)
MAX_VALUES = 500
MAX_FRAMES = 6  # at either end of a library's


def may_concern_jax(error: BaseException, stack: Sequence[Frame]) -> bool:
    frame = next((each for each in reversed(stack) if each.is_users), None)
    if frame is None:
        return False
    if package_of(type(error)) in _OURS or any(each.package in _OURS for each in stack):
        return True
    if libraries_at_work(stack[stack.index(frame) + 1 :]):
        return True
    if isinstance(error, ImportError):
        return (error.name or "").partition(".")[0] in _OURS
    if not isinstance(error, _MISUSES):
        return False
    text = attempt(lines_of, frame.code.co_filename, *frame.lines)
    if (
        is_jit_disabled()
        or text is UNKNOWN
        or not text
        or re.search("jax|Tracer|ArrayImpl", str(attempt(str, error)))
    ):
        return True
    names = {*re.findall(r"\w+", text)}
    scopes = (frame.globals, frame.locals) if frame.is_function else (frame.locals, frame.globals)
    mentioned = [scope[name] for scope in scopes for name in names if name in scope]
    return _leads_to_ours(mentioned, names)


def libraries_at_work(below: Sequence[Frame]) -> list[str]:
    """The installed packages in these frames, outermost first, if one has JAX's values in hand."""
    frames = [f for f in below if f.owner is Owner.LIBRARY and not is_standard(f.globals)]
    looked_at = dict.fromkeys([*frames[:MAX_FRAMES], *frames[-MAX_FRAMES:]])
    held = (value for frame in looked_at if frame.is_function for value in frame.locals.values())
    is_at_work = any(runs_on_jax(frame.globals) for frame in looked_at) or any(
        is_jax_array(each) for value in islice(held, MAX_VALUES) for each in (value, *_items(value))
    )
    return [*dict.fromkeys(frame.package for frame in frames)] if is_at_work else []


def _leads_to_ours(values: list[Any], names: set[str]) -> bool:
    """A jitted function can fail with no frame, so the user's own code is looked through too."""
    seen: dict[int, Any] = {}
    for value in islice(values, MAX_VALUES):
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if _is_ours(value):
            return True
        values += _parts(value, names)
    return len(values) > MAX_VALUES


def _is_ours(value: Any) -> bool:
    if type(value) is np.ndarray:
        return not value.flags.writeable  # as a view of a JAX array is
    home = vars(value).get("__name__") if type(value) is ModuleType else None
    home = value.__globals__.get("__name__") if type(value) is FunctionType else home
    classes = value.__mro__ if is_a(value, type) else type(value).__mro__
    homes = [home, *(vars(type)["__module__"].__get__(cls) for cls in classes[:-1])]
    modules = (sys.modules.get(name) for name in homes if type(name) is str)
    is_on_jax = any(type(each) is ModuleType and runs_on_jax(vars(each)) for each in modules)
    return (
        is_on_jax
        or str(home).partition(".")[0] in _OURS
        or not _OURS.isdisjoint(map(package_of, classes))
    )


def _items(value: Any) -> list[Any]:
    if is_a(value, dict):
        return [*islice(dict.values(value), 8)]
    if is_a(value, list, tuple):
        return [*islice((list if is_a(value, list) else tuple).__iter__(value), 8)]
    return []


def _parts(value: Any, names: set[str]) -> list[Any]:
    if is_a(value, dict, list, tuple):
        return _items(value)
    if type(value) is ModuleType:
        return [vars(value)[name] for name in names if name in vars(value)]
    if type(value) is FunctionType:
        read = [value.__globals__.get(name) for name in value.__code__.co_names]
        return [*closure_of(value).values(), *read]
    if is_a(value, partial):
        return [attribute(value, "func")]
    if type(value) is MethodType:
        return [value.__func__]
    cls = value if is_a(value, type) else type(value)
    members = (class_attribute(cls, name) for name in (*names, "__call__"))
    return [*stored_attributes(value).values(), *members]
