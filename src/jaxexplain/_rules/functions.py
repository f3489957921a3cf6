"""How reports name the functions that JAX was given."""

from __future__ import annotations

from typing import Any

from jaxexplain._evidence.callees import callee_of
from jaxexplain._evidence.kinds import name_of
from jaxexplain._evidence.site import Site
from jaxexplain._origins.definitions import function_definition


def function_name(function: Any, otherwise: str = "the function") -> str:
    """`step`, `Cell.__call__`, or `otherwise` for a lambda."""
    callee = callee_of(function)
    name = callee.name if callee and callee.is_users else name_of(function)
    if callee and name == "__call__":
        return callee.function.__code__.co_qualname.rpartition("<locals>.")[2]
    return name if name and name.isidentifier() else otherwise


def function_title(function: Any, near: Site | None, otherwise: str = "the function") -> str:
    """The name in backticks. A lambda is quoted."""
    if name := function_name(function, ""):
        return f"`{name}`"
    definition = function_definition(function, near)
    return f"`{definition.brief}`" if definition else otherwise
