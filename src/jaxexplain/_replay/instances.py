"""Instances in a replay: how they are made, and what their attributes are."""

from __future__ import annotations

import ast
import dataclasses
import enum
import functools
import inspect
from types import FunctionType, MemberDescriptorType
from typing import TYPE_CHECKING

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.facts import (
    Descriptor,
    Function,
    Hop,
    How,
    Instance,
    Native,
    NotKnown,
    Refusal,
    Super,
    is_known,
    with_part,
)
from jaxexplain._replay.invocation import Invocation, adapter_for, model, model_for
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.questions import applied, asked, encoded, fixed, member_of
from jaxexplain._replay.scope import Scope
from jaxexplain._source.definitions import class_definition
from jaxexplain._values.annotations import annotations_of, signature_of
from jaxexplain._values.objects import class_attribute, defines, is_a
from jaxexplain._values.records import declared_fields, is_users_class
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

_FIELD = "a field's declaration"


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


def _is_plain(cls: type) -> bool:
    """Whether only `__init__` and `__post_init__` decide what an instance starts with."""
    own = [base for base in cls.__mro__[:-1] if is_users_class(base)]
    has_hook = any("__new__" in vars(base) for base in own if not issubclass(base, tuple))
    has_hook |= any(
        name in vars(base) for base in own for name in ("__getattribute__", "__attrs_post_init__")
    )
    has_hook |= is_users_class(type(cls)) and "__call__" in vars(type(cls))
    declared = class_attribute(cls, "__dataclass_fields__")
    has_init_var = declared is not UNKNOWN and any(
        "INITVAR" in repr(f._field_type) for f in declared.values()
    )
    is_builtin = issubclass(cls, enum.Enum | BaseException | dict | list | set | str | int | float)
    return not (has_hook or has_init_var or is_builtin)


def construct(call: Invocation, cls: type | None = None) -> Hop:
    cls = call.callee.fact if cls is None else cls  # type: ignore[assignment]
    assert cls is not None
    adapter = adapter_for(cls)
    if not (is_users_class(cls) or adapter or _is_record(cls)) or not _is_plain(cls):
        raise NotKnown
    inherited = [base for base in cls.__mro__[:-1] if not is_users_class(base)]
    is_open = adapter is not None or any("__init__" in vars(base) for base in inherited)
    instance = Instance(cls, {}, is_open and not issubclass(cls, tuple))
    made = call.made(instance, *call.given, call.callee)
    initialiser = member(call, cls, "__init__", users_only=True)
    if initialiser and not _has_generated_init(cls):
        call.forward(initialiser, [made, *call.args], call.kwargs)
    else:
        _fill_fields(call, instance, cls)
        if finisher := member(call, cls, "__post_init__", users_only=True):
            call.invoke(finisher, made)
        elif adapter is None and defines(cls, "__post_init__"):
            raise NotKnown
    for name in _converted(cls):
        set_field(call, instance, name, call.unknown(*call.given, label=name))
    if adapter:
        adapter.constructed(call, instance)
    return made


def _has_generated_init(cls: type) -> bool:
    """A dataclass has its own, also where it inherits from a class that wrote one."""
    owner = next(base for base in cls.__mro__ if "__init__" in vars(base))
    code = getattr(inspect.unwrap(vars(owner)["__init__"]), "__code__", None)
    return code is not None and code.co_filename.startswith(("<string>", "<attrs"))


def _converted(cls: type) -> list[str]:
    attrs = class_attribute(cls, "__attrs_attrs__")
    names = [each.name for each in (() if attrs is UNKNOWN else attrs) if each.converter]
    return names + [each.name for each in declared_fields(cls) if "converter" in each.metadata]


def _fill_fields(call: Invocation, instance: Instance, cls: type) -> None:
    names = field_names(cls)
    if names is None:
        instance.is_open |= bool(call.given)
        return
    given = dict(zip(names, call.args, strict=False)) | call.kwargs
    is_unfit = len(call.args) > len(names) or len(given) < len(call.given)
    if is_unfit or not given.keys() <= {*names}:
        raise Refusal(call.callee, *call.given)
    unasked = [each.name for each in declared_fields(cls) if not each.init]
    for name in (*names, *unasked):
        if hop := given.get(name) or _default(call, cls, name):
            instance.fields[name] = call.made(hop.fact, hop, how=How.PASSED, label=name)
        elif name in names and not (instance.is_open or defines(cls, "__attrs_attrs__")):
            raise Refusal(call.callee, *call.given)


def _default(call: Invocation, cls: type, name: str) -> Hop | None:
    owner = next((b for b in cls.__mro__ if name in annotations_of(b)), cls)
    if is_users_class(owner) and (found := _written_member(call.machine, owner, name)):
        declaration = found.fact
        if type(declaration) is not Instance or declaration.state != _FIELD:
            return found
        factory = declaration.fields.get("default_factory") or declaration.fields.get("factory")
        return call.invoke(factory) if factory else declaration.fields.get("default")
    declared = next((each for each in declared_fields(cls) if each.name == name), None)
    if declared and declared.default_factory is not dataclasses.MISSING:
        return call.unknown(label=name)
    live = declared.default if declared else dataclasses.MISSING
    live = getattr(cls, "_field_defaults", {}).get(name, live) if issubclass(cls, tuple) else live
    return None if live is dataclasses.MISSING else lift(call.machine, live, None, call.scope)


@model("dataclasses", "field")
@model("attrs", "field")
def declared_field(call: Invocation) -> Instance:
    return Instance(None, dict(call.kwargs), is_open=True, state=_FIELD)


@model("dataclasses", "replace")
def replaced(call: Invocation) -> Hop:
    """The constructor is run again, on the old fields and the new."""
    whole, original = call.need(0), call.known(0, Instance)
    names = field_names(original.cls) if original.cls is not None else None
    if names is None or call.args[1:]:
        raise NotKnown
    kept = {
        k: picked(call, whole, Key(k, True), v) for k, v in original.fields.items() if k in names
    }
    unknown = {name: call.unknown(whole, label=name) for name in names if name not in kept}
    return construct(call.again(call.callee, [], unknown | kept | call.kwargs), original.cls)


def picked(call: Invocation, container: Hop, key: Key, item: Hop) -> Hop:
    return Hop(item.fact, How.PICKED, call.node, call.scope, (item, container), key)


def set_field(call: Invocation, instance: Instance, name: str, value: Hop) -> None:
    changed = with_part(instance, Key(name, True), value)
    assert type(changed) is Instance
    changed.recipe = None
    call.machine.change(call, instance, changed, {name})


def is_intercepted(instance: Instance, name: str) -> bool:
    """Whether a store to it runs code of the user's, or a property."""
    if instance.cls is None:
        return False
    own = (base for base in instance.cls.__mro__[:-1] if is_users_class(base))
    setters = (vars(base).get("__setattr__") for base in own)
    is_written = any(
        type(each) is FunctionType and each.__code__.co_filename[0] != "<" for each in setters
    )
    found = class_attribute(instance.cls, name)
    is_descriptor = defines(type(found), "__set__") and not is_a(found, MemberDescriptorType)
    return is_written or (is_descriptor and not instance.is_open)


def class_scope(machine: Machine, cls: type) -> Scope | None:
    if cls not in machine.classes:
        definitions = machine.program.definitions
        if cls not in definitions:
            near = next((each.frame.site for each in machine.follower.frames[-1:]), None)
            definitions[cls] = class_definition(cls, near)
        site = definitions[cls]
        with machine.beforehand():
            machine.classes[cls] = None
            if site:
                module = machine.open(site.source, site.source.tree, site.namespace)
                open_class(machine, cls, site.node, module)
    return machine.classes[cls]


def open_class(machine: Machine, cls: type, node: ast.AST, outer: Scope) -> Scope:
    scope = machine.classes[cls] = machine.open(outer.source, node, outer.namespace, outer)
    scope.cls = cls
    return scope


def _written_member(machine: Machine, cls: type, name: str) -> Hop | None:
    """A statement of a class's body is replayed when what it defines is first needed."""
    scope = class_scope(machine, cls)
    if scope is None or scope.node is None:
        return None
    stores = scope.source.bindings(scope.node).get(name, ())
    if name not in scope.variables and stores:
        statements = [
            n if isinstance(n, ast.stmt) else scope.source.statement_of(n) for n in stores
        ]
        is_simple = (
            len(stores) == 1 and scope.source.parents[statements[0] or stores[0]] is scope.node
        )
        with machine.beforehand():
            if is_simple and statements[0]:
                for used in sorted(_names_read(statements[0]) - {name}):
                    _written_member(machine, cls, used)
                machine.at(statements[0], scope, machine.run_statement)
            else:
                code = Hop(Function(scope.node, scope, {}), How.WRITTEN, None, scope)  # type: ignore[arg-type]
                scope.variables[name] = machine.unknown(stores[-1], scope, (code,), name, False)
    return scope.variables.get(name)


def _names_read(statement: ast.AST) -> set[str]:
    """The names that a statement of a class's body reads as it runs."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return set()
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}


def member(
    call: Invocation, cls: type, name: str, users_only: bool = False, after: type | None = None
) -> Hop | None:
    """What a class or one of its bases defines, unbound."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after in cls.__mro__ else cls.__mro__
    for base in bases:
        if name not in vars(base):
            continue
        if is_users_class(base) and (written := _written_member(call.machine, base, name)):
            is_field = type(written.fact) is Instance and written.fact.state == _FIELD
            return call.unknown(label=name) if is_field else written
        if not users_only:
            return _lifted_member(call, vars(base)[name])
    return None


def _lifted_member(call: Invocation, live: object) -> Hop:
    if isinstance(live, staticmethod | classmethod) and not model_for(live):
        return call.made(
            Descriptor(type(live), lift(call.machine, live.__func__, None, call.scope))
        )
    is_computed = is_a(live, MemberDescriptorType) or inspect.isdatadescriptor(live)
    if is_computed or is_a(live, functools.cached_property):
        return call.unknown()
    return lift(call.machine, live, None, call.scope)


@model("builtins", "property staticmethod classmethod")
@model("functools", "cached_property")
def descriptor(call: Invocation) -> Descriptor:
    kind = call.callee.fact
    assert isinstance(kind, type)
    return Descriptor(kind, call.need(0))


def class_attribute_of(call: Invocation, owner: Hop, cls: type, name: str) -> Hop:
    found = member(call, cls, name)
    if found is None or (issubclass(cls, tuple) and name in (field_names(cls) or ())):
        raise NotKnown
    if type(found.fact) is not Descriptor:
        return picked(call, owner, Key(name, True), found)
    if found.fact.kind is classmethod:
        return _method(call, found.fact.function, owner)
    if found.fact.kind is staticmethod:
        return picked(call, owner, Key(name, True), found.fact.function)
    raise NotKnown


def attribute_of(
    call: Invocation, owner: Hop, instance: Instance, name: str, after: type | None = None
) -> Hop:
    key, cls = Key(name, True), instance.cls
    if name in instance.fields and after is None:
        return picked(call, owner, key, instance.fields[name])
    adapter = adapter_for(cls)
    if instance.recipe or (adapter and cls is not None and adapter.is_asked(cls, name)):
        return _asked_member(call, owner, instance, name)
    if cls is None:
        raise NotKnown
    is_copier = name in ("replace", "_replace") and defines(cls, name) and field_names(cls)
    if is_copier and not member(call, cls, name, users_only=True):
        return _method(call, call.native(name, replaced), owner)
    found = member(call, cls, name, after=after) or _private_member(call, cls, name)
    if found is None:
        if late := adapter and adapter.missing(call, owner, instance, name):
            return picked(call, owner, key, late)
        if defines(cls, "__getattr__"):
            may_have_called(call, [owner] * (adapter is None))
        raise NotKnown if instance.is_open or defines(cls, "__getattr__") else Refusal(owner)
    fact = found.fact
    if type(fact) is Descriptor:
        if fact.kind is staticmethod:
            return picked(call, owner, key, fact.function)
        if fact.kind is classmethod:
            return _method(call, fact.function, call.made(cls, owner))
        value = call.invoke(_method(call, fact.function, owner))
        if fact.kind is functools.cached_property:
            set_field(call, instance, name, value)
        return value
    is_function = type(fact) is Function or type(fact) is FunctionType or model_for(fact)
    if is_function or (type(fact) is Native and fact.name not in ("partial", "method")):
        return _method(call, found, owner)
    is_descriptor = type(fact) is Instance and defines(fact.cls, "__get__")
    if is_descriptor or (callable(fact) and not is_a(fact, type)) or not is_known(fact):
        may_have_called(call, [owner, found] * (is_descriptor or not instance.is_open))
        return call.unknown(owner, found, label=name)
    return picked(call, owner, key, found)


def _asked_member(call: Invocation, owner: Hop, instance: Instance, name: str) -> Hop:
    """Of a library's own object."""
    cls, adapter = instance.cls, adapter_for(instance.cls)
    found = UNKNOWN if cls is None else class_attribute(cls, name)
    if run := model_for(found):
        return _method(call, call.native(name, run), owner)
    if cls is not None and not callable(found):
        made = asked(call, applied(getattr, encoded(owner), fixed(name)))
        if type(made.fact) is bool:
            raise NotKnown  # a switch, such as `deterministic`, may have been set since
        return made
    if adapter and cls is not None and adapter.is_asked(cls, name):
        return _method(call, call.native(name, lambda inner: adapter.ask(inner, name)), owner)
    return call.made(member_of(call, owner, name), owner)


def _private_member(call: Invocation, cls: type, name: str) -> Hop | None:
    """Python stores a class's `__helper` as `_Class__helper`."""
    owners = (base for base in cls.__mro__ if f"_{base.__name__.lstrip('_')}{name}" in vars(base))
    owner = next(owners, None) if name.startswith("__") else None
    return None if owner is None else _written_member(call.machine, owner, name)


def _method(call: Invocation, function: Hop, receiver: Hop) -> Hop:
    instance = receiver.fact
    adapter = adapter_for(instance.cls) if type(instance) is Instance else None

    def run(inner: Invocation) -> Hop:
        def forward() -> Hop:
            return inner.forward(function, [receiver, *inner.args], inner.kwargs)

        if adapter and type(instance) is Instance and type(function.fact) in (Function, Native):
            return adapter.running(inner, instance, forward)
        return forward()

    return call.made(Native("method", run, function, receiver), receiver, function)


def special(call: Invocation, owner: Hop, name: str, *args: Hop) -> Hop:
    """Call a method such as `__len__`."""
    return _special(call.again(call.callee, args), owner, name)


def call_instance(call: Invocation) -> Hop:
    return _special(call, call.callee, "__call__")


def _special(call: Invocation, owner: Hop, name: str) -> Hop:
    instance = owner.fact
    assert type(instance) is Instance
    if instance.cls is not None and not defines(instance.cls, name):
        raise Refusal(owner)
    try:
        method = attribute_of(call, owner, instance, name)
    except NotKnown:
        method = call.unknown(owner, label=name)
    return call.forward(method, call.args, call.kwargs)


@model("builtins", "super")
def inherited(call: Invocation) -> Super:
    scope = call.scope
    while scope.outer and scope.outer.cls is None:
        scope = scope.outer
    receiver = next(iter(scope.variables.values()), None)
    cls = call.args[0].fact if call.args else scope.outer and scope.outer.cls
    if not (isinstance(cls, type) and receiver and type(receiver.fact) is Instance):
        raise NotKnown
    return Super(receiver, cls)


@model("builtins.object", "__new__")
def blank_instance(call: Invocation) -> Instance:
    cls = call.need(0).fact
    if not isinstance(cls, type):
        raise NotKnown
    return Instance(cls, {}, is_open=True)
