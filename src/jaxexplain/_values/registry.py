"""JAX's pytree registry."""

from __future__ import annotations

import collections
import dataclasses
import gc
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from types import MemberDescriptorType
from typing import Any

import jax

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._values.objects import defines, is_a

_BUILT_IN = (dict, list, tuple, type(None))
_entries_by_size: dict[int, dict[type, list[Any]]] = {}


@dataclasses.dataclass(frozen=True)
class Registration:
    flatten: Callable[..., Any]
    unflatten: Callable[..., Any]


def _entries() -> dict[type, list[Any]]:
    """For each class, its flatten and unflatten, or a dataclass's fields, or nothing if built in.

    The registry is in C++, and shows them only to the garbage collector: each class twice, and then
    what it was registered with.
    """
    held = gc.get_referents(jax.tree_util.default_registry)
    if len(held) not in _entries_by_size:
        found: dict[type, list[Any]] = {}
        starts = [i for i, (a, b) in enumerate(pairwise(held)) if a is b and is_a(a, type)]
        for start, end in pairwise([*starts, len(held)]):
            found[held[start]] = held[start + 2 : end]
        _entries_by_size.clear()
        _entries_by_size[len(held)] = found
        return found
    return _entries_by_size.get(len(held), {})


def registration(cls: type) -> Registration | None:
    """The functions with which `cls` itself was registered."""
    given = _entries().get(cls)
    return None if given is None else _registration(cls, given)


def registrations() -> dict[type, Registration]:
    found = ((cls, _registration(cls, given)) for cls, given in _entries().items())
    return {cls: functions for cls, functions in found if functions}


def _registration(cls: type, given: list[Any]) -> Registration | None:
    if given and all(map(callable, given[:2])):
        return Registration(*given[:2]) if given[1:] else None

    def unflatten(static: Any, children: Any) -> Any:
        return cls(**dict(zip(given, [*children, *static], strict=True)))

    return Registration(jax.tree_util.default_registry.flatten_one_level, unflatten)


def is_node_class(cls: type) -> bool:
    """Whether JAX looks inside instances of exactly this class."""
    if type.__subclasscheck__(tuple, cls) and defines(cls, "_fields"):
        return True
    # `_entries` is slow for every leaf. Older JAX has this dict, and newer JAX the method.
    if (known := getattr(sys.modules.get("jax._src.tree_util"), "_registry", None)) is not None:
        return cls in known
    is_node = getattr(jax.tree_util.default_registry, "is_node", None)
    return attempt(is_node, cls) is True if is_node else cls in _entries()


def flatten_one_level(node: object) -> tuple[list[tuple[Any, Any]], Any] | None:
    """A node's (JAX key, child) pairs and its static data. This runs its flatten function."""

    def flatten() -> tuple[list[tuple[Any, Any]], Any]:
        pairs, static = jax.tree_util.default_registry.flatten_one_level_with_keys(node)  # type: ignore[misc,unused-ignore]
        return list(pairs), static

    result = attempt(flatten)
    return None if result is UNKNOWN else result


def dataclass_fields(cls: type) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The data and static fields of a class that went through `register_dataclass`."""
    names = _entries().get(cls)
    if names is None or cls in _BUILT_IN or not all(type(name) is str for name in names):
        return None
    count = attempt(_count_of_children, cls, names)
    return None if count is UNKNOWN else (tuple(names[:count]), tuple(names[count:]))


def _count_of_children(cls: type, names: list[str]) -> int:
    """By a blank instance, since the registry lists data and static fields as one."""
    if defines(cls, "__del__"):
        raise TypeError("even a blank one would run the user's code")
    blank: Any = object.__new__(cls)
    for name in names:
        if type(getattr(cls, name, None)) is MemberDescriptorType:
            object.__setattr__(blank, name, None)
        else:
            vars(blank)[name] = None
    return len([*jax.tree_util.default_registry.flatten_one_level(blank)[0]])  # type: ignore[index,unused-ignore]


def child_names(cls: type, static: Any) -> Sequence[Any] | None:
    """What a node's children are called, judging by its class and static data alone."""
    if fields := dataclass_fields(cls):
        return fields[0]
    if issubclass(cls, tuple):
        return getattr(cls, "_fields", None)
    if issubclass(cls, dict) and type(static) in (tuple, list):
        return static[1] if cls is collections.defaultdict else static  # type: ignore[no-any-return]
    if dataclasses.is_dataclass(cls):
        return [f.name for f in dataclasses.fields(cls) if not is_static_field(f)]
    return None


def is_static_field(field: dataclasses.Field[Any]) -> bool:
    """By JAX's and Equinox's mark, or by Flax's."""
    return bool(field.metadata.get("static")) or not field.metadata.get("pytree_node", True)
