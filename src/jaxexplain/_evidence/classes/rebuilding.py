"""The node that JAX was rebuilding from its leaves when an error was raised."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import Any

from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.inspection import Inspection
from jaxexplain._evidence.nodes import call_behind
from jaxexplain._jax.pytree_frames import calls_unflatten, treedefs_in
from jaxexplain._source.frames import Frame
from jaxexplain._source.site import Site
from jaxexplain._values.callees import callee_of
from jaxexplain._values.objects import class_attribute, is_a
from jaxexplain._values.records import fields_of, is_users_class
from jaxexplain._values.registry import (
    dataclass_fields,
    is_node_class,
    registration,
    registrations,
)
from jaxexplain._values.signatures import accepts

CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__attrs_post_init__")


@dataclass(frozen=True)
class Rebuilding:
    cls: type
    unflatten: Frame | None  # None where JAX or a library calls the constructor itself
    inside: Sequence[Frame]  # from the constructor down; empty if that refused its arguments
    call: Call | None = None  # what the user had called

    @property
    def constructor(self) -> str | None:
        """The name of the innermost one that was running."""
        return next((f.name for f in reversed(self.inside) if f.name in CONSTRUCTORS), None)

    @property
    def sites(self) -> list[Site]:
        """What the user's code in the constructor was running, outermost first."""
        return [frame.site for frame in self.inside if frame.is_users and frame.site]

    def arguments(self, parameters: Sequence[str]) -> dict[str, Any]:
        """What the constructor was given."""
        code, names = self.inside[0].code, self.inside[0].locals
        given = {name: names[name] for name in parameters if name in names}
        if not given and type(names.get("args")) is tuple and type(names.get("kwargs")) is dict:
            given = dict(zip(parameters, names["args"][1:], strict=False)) | names["kwargs"]
        if not given and code.co_argcount:
            own, *others = code.co_varnames[: code.co_argcount]
            given = {name: names.get(name) for name in others} or fields_of(names.get(own))
        return given


def hand_registered() -> list[tuple[type, FunctionType]]:
    """The classes whose unflatten the user wrote, each with that function."""
    found = []
    for cls, functions in registrations().items():
        function = functions.unflatten
        function = function.__func__ if type(function) is MethodType else function
        if type(function) is FunctionType and "site-packages" not in function.__code__.co_filename:
            callee = callee_of(function)
            if callee and callee.is_users:
                found.append((cls, callee.function))
    return found


def rebuilding_in(evidence: Evidence) -> Rebuilding | None:
    if isinstance(evidence, Inspection):
        failed = (p for p in evidence.probes if p.error)
        return next((_split(type(p.place.value), p.frames, None) for p in failed), None)
    stack = evidence.stack
    for position in reversed(range(len(stack))):
        frame, frames = stack[position], stack[position + 1 :]
        if not (calls_unflatten(frame) or _is_users_call_of_unflatten(frame)):
            continue
        if frames and frames[0].is_jax:
            continue
        cls = _class_in(frames) if frames else _class_that_refuses(frame, evidence)
        if cls is not None and (is_users_class(cls) or any(f.is_users for f in frames)):
            return _split(cls, frames, call_behind(evidence, frame))
    return None


def _is_users_call_of_unflatten(frame: Frame) -> bool:
    """`treedef.unflatten(leaves)` is C++, and leaves no frame of its own."""
    may_be = frame.is_users and "unflatten" in frame.code.co_names
    return bool(may_be and frame.site and frame.site.method == "unflatten")


def _split(cls: type, frames: Sequence[Frame], call: Call | None) -> Rebuilding:
    functions = registration(cls)
    callee = callee_of(functions.unflatten) if functions else None
    if frames and callee and frames[0].code is callee.function.__code__:
        return Rebuilding(cls, frames[0] if callee.is_users else None, frames[1:], call)
    return Rebuilding(cls, None, frames, call)


def _class_in(frames: Sequence[Frame]) -> type | None:
    """The class whose unflatten or constructor these frames begin with."""
    owners = [cls for cls, function in hand_registered() if function.__code__ is frames[0].code]
    if len(owners) == 1:
        return owners[0]
    if frames[0].is_users and not owners and frames[0].name not in CONSTRUCTORS:
        return None
    for frame in frames[:2]:
        first = frame.locals.get(frame.code.co_varnames[0]) if frame.code.co_varnames else None
        first = first[0] if type(first) is tuple and first else first  # a wrapper's `*args`
        cls: Any = first if is_a(first, type) else type(first)
        if cls in owners or (is_node_class(cls) and is_users_class(cls)):
            return cls  # type: ignore[no-any-return]
    return owners[0] if owners else None


def _class_that_refuses(frame: Frame, evidence: Evidence) -> type | None:
    """The class in a frame's structures whose unflatten or constructor cannot even be called."""
    if type(evidence.error) is not TypeError:
        return None
    pending, seen = list(treedefs_in(frame)), set()
    for treedef in pending:
        cls = (treedef.node_data() or (None,))[0]
        if (
            cls is not None
            and cls not in seen
            and is_users_class(cls)
            and not _is_callable_by_jax(cls)
        ):
            return cls  # type: ignore[no-any-return]
        seen.add(cls)
        pending += treedef.children()
    return None


def _is_callable_by_jax(cls: type) -> bool:
    functions, fields = registration(cls), dataclass_fields(cls)
    if fields:
        return accepts(class_attribute(cls, "__init__"), 1, [*fields[0], *fields[1]])
    if functions:
        return accepts(functions.unflatten, 2)
    return accepts(class_attribute(cls, "__new__").__func__, 1 + len(getattr(cls, "_fields", ())))
