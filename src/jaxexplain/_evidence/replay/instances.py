"""Instances in a replay: how they are made, and what their attributes are."""

from __future__ import annotations

import ast
import dataclasses
import enum
import functools
import inspect
from types import FunctionType, MemberDescriptorType
from typing import TYPE_CHECKING, Any

from jaxexplain._evidence.replay.facts import Function, Hop, How, Instance, Native, Refusal
from jaxexplain._evidence.replay.invocation import Invocation, adapter_for, model, model_for
from jaxexplain._evidence.replay.lifting import lift
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.operations.table import NotKnown
from jaxexplain._source.definitions import class_definition
from jaxexplain._values.annotations import annotations_of, signature_of
from jaxexplain._values.objects import class_attribute, defines, is_a
from jaxexplain._values.records import declared_fields, is_users_class
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    from jaxexplain._evidence.replay.machine import Machine


def field_names(cls: type) -> list[str] | None:
    """What the generated constructor of a dataclass, attrs class or NamedTuple takes, in order."""
    if issubclass(cls, tuple):
        return list(getattr(cls, "_fields", ())) or None
    if fields := declared_fields(cls):
        return [f.name for f in sorted(fields, key=lambda f: f.kw_only is True) if f.init]
    attrs = class_attribute(cls, "__attrs_attrs__")
    return None if attrs is UNKNOWN else [each.name for each in attrs]


@functools.lru_cache(maxsize=128)
def _is_record(cls: type) -> bool:
    """Whether a library's class takes just its fields."""
    declared = attempt(signature_of, cls)
    return declared is not UNKNOWN and {*declared.parameters} == {*(field_names(cls) or [""])}


def construct(call: Invocation, cls: type | None = None) -> Hop:
    cls = call.callee.fact if cls is None else cls
    is_users = is_users_class(cls)
    if not (is_users or _is_record(cls)) or issubclass(
        cls, enum.Enum | BaseException | dict | list
    ):
        raise NotKnown
    inherited = (base for base in cls.__mro__[:-1] if not is_users_class(base))
    is_open = adapter_for(cls) is not None or any("__init__" in vars(base) for base in inherited)
    instance = Instance(cls, {}, is_open and not issubclass(cls, tuple))
    made = call.made(instance, *call.given, call.callee)
    if initialiser := member(call, cls, "__init__", users_only=True):
        call.forward(initialiser, [made, *call.args], call.kwargs)
    else:
        fill_fields(call, instance)
        if finisher := member(call, cls, "__post_init__", users_only=True):
            call.invoke(finisher, made)
    if adapter := adapter_for(cls):
        adapter.constructed(call, instance)
    return made


def fill_fields(call: Invocation, instance: Instance) -> None:
    cls: Any = instance.cls
    names = field_names(cls)
    if names is None:
        instance.is_open |= bool(call.given)
        return
    given = dict(zip(names, call.args, strict=False)) | call.kwargs
    is_unfit = len(call.args) > len(names) or len(given) < len(call.given)
    if is_unfit or not given.keys() <= {*names}:
        if class_attribute(cls, "__post_init__") is UNKNOWN:  # which may take more
            raise Refusal(call.callee, *call.given)
        raise NotKnown
    for name in names:
        if hop := given.get(name) or _default(call, cls, name):
            instance.fields[name] = call.made(hop.fact, hop, how=How.PASSED, label=name)
        elif (owner := _owner(cls, name, annotated=True)) is None or is_users_class(owner):
            raise Refusal(call.callee, *call.given)


def _default(call: Invocation, cls: type, name: str) -> Hop | None:
    owner = _owner(cls, name, annotated=True)
    if (
        owner is not None
        and is_users_class(owner)
        and (found := _written_member(call.machine, owner, name))
    ):
        return found
    live = next((f.default for f in declared_fields(cls) if f.name == name), dataclasses.MISSING)
    live = getattr(cls, "_field_defaults", {}).get(name, live)
    return None if live is dataclasses.MISSING else lift(call.machine, live, None, call.scope)


@model("dataclasses", "field")
@model("attrs", "field")
def field_default(call: Invocation) -> Hop:
    factory = call.get(None, "default_factory") or call.get(None, "factory")
    return call.invoke(factory) if factory else call.need(None, "default")


@model("dataclasses", "replace")
def replaced(call: Invocation) -> Any:
    original = call.need(0).fact
    if type(original) is not Instance:
        raise NotKnown
    changes = {k: call.made(v.fact, v, how=How.PASSED, label=k) for k, v in call.kwargs.items()}
    if not original.is_open and not changes.keys() <= original.fields.keys():
        raise Refusal(call.args[0])
    kept = {
        name: picked(call, call.args[0], Key(name, True), hop)
        for name, hop in original.fields.items()
    }
    return Instance(original.cls, kept | changes, original.is_open, original.state)


def picked(call: Invocation, container: Hop, key: Key, item: Hop) -> Hop:
    return Hop(item.fact, How.PICKED, call.node, call.scope, (item, container), key)


def _owner(cls: type, name: str, annotated: bool = False, after: type | None = None) -> type | None:
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after in cls.__mro__ else cls.__mro__
    for base in bases:
        if name in vars(base) or (annotated and name in annotations_of(base)):
            return base
    return next((base for base in bases if annotated and is_users_class(base)), None)


def class_scope(machine: Machine, cls: type) -> Scope | None:
    if cls not in machine.classes:
        definitions = machine.program.definitions
        if cls not in definitions:
            definitions[cls] = class_definition(
                cls, next((s.frame.site for s in machine.guide.stations[-1:]), None)
            )
        site = definitions[cls]
        module = site and machine.open(site.source, site.source.tree, site.namespace)
        machine.classes[cls] = module and open_class(machine, cls, site.node, module)
    return machine.classes[cls]


def open_class(machine: Machine, cls: type, node: Any, outer: Scope) -> Scope:
    scope = machine.classes[cls] = machine.open(outer.source, node, outer.namespace, outer)
    scope.cls = cls
    return scope


def _written_member(machine: Machine, cls: type, name: str) -> Hop | None:
    """A statement of a class's body is replayed when what it defines is first needed."""
    scope = class_scope(machine, cls)
    if scope is None:
        return None
    if name not in scope.variables:
        for node in scope.source.bindings(scope.node).get(name, ())[:1]:
            is_statement = isinstance(node, ast.stmt)
            machine.steps, spent = 0, machine.steps  # it is needed, however late it is
            machine.execute([node if is_statement else scope.source.parents[node]], scope)
            machine.steps += spent
    return scope.variables.get(name)


def member(
    call: Invocation, cls: type, name: str, users_only: bool = False, after: type | None = None
) -> Hop | None:
    """What a class or one of its bases defines, unbound."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after in cls.__mro__ else cls.__mro__
    for base in bases:
        if name not in vars(base):
            continue
        if is_users_class(base) and (written := _written_member(call.machine, base, name)):
            return written
        if not users_only:
            return _lifted_member(call, vars(base)[name])
    return None


def _lifted_member(call: Invocation, live: Any) -> Hop:
    def lifted(value: Any) -> Hop:
        return lift(call.machine, value, None, call.scope)

    if model_for(live):
        return Hop(live, How.SEEN, None, call.scope)
    if is_a(live, staticmethod, classmethod):
        return call.made(Descriptor(type(live), lifted(live.__func__)))
    is_computed = is_a(live, MemberDescriptorType) or inspect.isdatadescriptor(live)
    if is_computed or is_a(live, functools.cached_property):
        return call.unknown()
    return lifted(live)


class Descriptor:
    """A function under `@property`, `@staticmethod` or `@classmethod`."""

    def __init__(self, kind: type, function: Hop) -> None:
        self.kind, self.function = kind, function


@model("builtins", "property staticmethod classmethod")
@model("functools", "cached_property")
def descriptor(call: Invocation) -> Descriptor:
    return Descriptor(call.callee.fact, call.need(0))


def class_attribute_of(call: Invocation, owner: Hop, name: str) -> Hop:
    found = member(call, owner.fact, name)
    if found is None:
        raise NotKnown
    if type(found.fact) is not Descriptor:
        return picked(call, owner, Key(name, True), found)
    if found.fact.kind is classmethod:
        return _method(call, found.fact.function, owner)
    if found.fact.kind is staticmethod:
        return picked(call, owner, Key(name, True), found.fact.function)
    raise NotKnown


def attribute_of(call: Invocation, owner: Hop, name: str, after: type | None = None) -> Hop:
    instance: Instance = owner.fact
    key, cls = Key(name, True), instance.cls
    if name in instance.fields and after is None:
        return picked(call, owner, key, instance.fields[name])
    if cls is None:
        raise NotKnown
    is_copier = name in ("replace", "_replace") and defines(cls, name) and field_names(cls)
    if is_copier and not member(call, cls, name, users_only=True):
        return _method(call, call.native(name, replaced), owner)
    found = member(call, cls, name, after=after) or _private_member(call, cls, name)
    if found is None:
        adapter = adapter_for(cls)
        if late := adapter and adapter.missing(call, owner, name):
            return picked(call, owner, key, late)
        if instance.is_open or class_attribute(cls, "__getattr__") is not UNKNOWN:
            raise NotKnown
        raise Refusal(owner)
    fact = found.fact
    if type(fact) is Descriptor:
        if fact.kind is staticmethod:
            return picked(call, owner, key, fact.function)
        if fact.kind is classmethod:
            return _method(call, fact.function, call.made(cls, owner))
        return call.invoke(_method(call, fact.function, owner))
    if type(fact) in (Function, Native, FunctionType) or model_for(fact):
        return _method(call, found, owner)
    if callable(fact) and not is_a(fact, type):
        raise NotKnown
    return picked(call, owner, key, found)


def _private_member(call: Invocation, cls: type, name: str) -> Hop | None:
    """Python stores a class's `__helper` as `_Class__helper`."""
    owners = (base for base in cls.__mro__ if f"_{base.__name__.lstrip('_')}{name}" in vars(base))
    owner = next(owners, None) if name.startswith("__") else None
    return _written_member(call.machine, owner, name) if owner is not None else None


def _method(call: Invocation, function: Hop, receiver: Hop) -> Hop:
    instance = receiver.fact
    adapter = adapter_for(instance.cls) if type(instance) is Instance else None

    def run(inner: Invocation) -> Hop:
        def forward() -> Hop:
            return inner.forward(function, [receiver, *inner.args], inner.kwargs)

        is_plain = adapter is None or type(function.fact) not in (Function, Native)
        return forward() if is_plain or not adapter else adapter.running(inner, instance, forward)

    return call.made(Native("method", run, function, receiver), receiver, function)


def special(call: Invocation, owner: Hop, name: str, *args: Hop) -> Hop:
    """Call a method such as `__len__`."""
    cls = owner.fact.cls
    if cls is not None and class_attribute(cls, name) is UNKNOWN:
        raise Refusal(owner)
    return call.invoke(attribute_of(call, owner, name), *args)


def call_instance(call: Invocation) -> Hop:
    cls = call.callee.fact.cls
    if cls is not None and class_attribute(cls, "__call__") is UNKNOWN:
        raise Refusal(call.callee)
    return call.forward(attribute_of(call, call.callee, "__call__"), call.args, call.kwargs)


@dataclasses.dataclass
class Super:
    receiver: Hop
    after: type


@model("builtins", "super")
def inherited(call: Invocation) -> Super:
    scope = call.scope
    while scope.outer and scope.outer.cls is None:
        scope = scope.outer
    receiver = next(iter(scope.variables.values()), None)
    if not (
        scope.outer and scope.outer.cls is not None and receiver and type(receiver.fact) is Instance
    ):
        raise NotKnown
    return Super(receiver, scope.outer.cls)


@model("builtins.object", "__new__")
def blank_instance(call: Invocation) -> Instance | Hop:
    cls = call.need(0).fact
    return Instance(cls, {}, is_open=True) if is_a(cls, type) else call.unknown()
