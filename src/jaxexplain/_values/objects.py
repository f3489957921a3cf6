"""Questions about the user's objects that are answered without running their code."""

from __future__ import annotations

import collections
import inspect
import sys
from types import (
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._values.ownership import JAX_PACKAGES, runs_on_jax

_TUPLE_FIELD = type(collections.namedtuple("_", "field").field)  # type: ignore[attr-defined]


def is_a(value: object, *classes: type) -> bool:
    """`isinstance`, but deaf to `__class__` properties and `__instancecheck__`."""
    return any(type.__subclasscheck__(cls, type(value)) for cls in classes)


def attribute(value: object, name: str) -> Any:
    """A stored attribute or a method. UNKNOWN if it would take a property or `__getattr__`."""
    if type(value) is ModuleType:
        return vars(value).get(name, UNKNOWN)
    found = inspect.getattr_static(value, name, UNKNOWN)
    if found is UNKNOWN or class_attribute(type(found), "__get__") is UNKNOWN:
        return found
    if is_a(found, staticmethod):
        return found.__func__
    if is_a(found, classmethod):
        return MethodType(found.__func__, value if is_a(value, type) else type(value))
    if found is not class_attribute(type(value), name):
        return found  # stored on the object itself, so it does not bind
    if is_a(found, MemberDescriptorType, _TUPLE_FIELD, MethodDescriptorType):
        return attempt(found.__get__, value)
    if is_a(found, GetSetDescriptorType) and name.startswith("__"):
        return attempt(found.__get__, value)
    return MethodType(found, value) if callable(found) else UNKNOWN


def class_attribute(cls: type, name: str) -> Any:
    """What `cls` or one of its bases defines under `name`, unbound."""
    for base in cls.__mro__:
        if name in vars(base):
            return vars(base)[name]
    return UNKNOWN


def defines(cls: type | None, name: str) -> bool:
    """`hasattr`, without asking a metaclass."""
    return cls is not None and class_attribute(cls, name) is not UNKNOWN


def stored_attributes(value: object) -> dict[str, Any]:
    """The attributes that an instance keeps in its `__dict__` and slots."""
    if is_a(value, type, ModuleType, FunctionType):
        return {}
    stored = attribute(value, "__dict__")
    found = dict(stored) if type(stored) is dict else {}
    for base in reversed(type(value).__mro__):
        if "__slots__" in vars(base):
            for name, slot in vars(base).items():
                if is_a(slot, MemberDescriptorType):
                    found[name] = attempt(slot.__get__, value)
    return {
        name: item
        for name, item in found.items()
        if type(name) is str and item is not UNKNOWN and not name.startswith("__")
    }


def package_of(cls: type) -> str:
    """The top-level package that defines a class."""
    module = attempt(vars(type)["__module__"].__get__, cls)
    return module.partition(".")[0] if type(module) is str else ""


def is_on_jax(cls: type) -> bool:
    """Whether a class is of a library that runs on JAX."""
    module = sys.modules.get(vars(type)["__module__"].__get__(cls))
    is_jaxs = package_of(cls) in JAX_PACKAGES
    return module is not None and not is_jaxs and runs_on_jax(vars(module))


def loaded(dotted: str) -> Any:
    """The object of that dotted name, if its module is already imported. Else UNKNOWN."""
    if dotted in sys.modules:
        return sys.modules[dotted]
    owner, _, name = dotted.rpartition(".")
    parent = loaded(owner) if owner else UNKNOWN
    return UNKNOWN if parent is UNKNOWN else attribute(parent, name)


def is_instance_of(value: object, *dotted: str) -> bool:
    """Whether `value` is of one of these library classes. The libraries are not imported."""
    return is_subclass_of(type(value), *dotted)


def is_subclass_of(cls: type, *dotted: str) -> bool:
    bases = (loaded(name) for name in dotted)
    return any(is_a(base, type) and type.__subclasscheck__(base, cls) for base in bases)


def closure_of(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: attempt(getattr, cell, "cell_contents") for name, cell in cells}
