"""From a live object to what a replay knows of it."""

from __future__ import annotations

import ast
import enum
import functools
from collections.abc import Hashable, Iterable
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import jax
import numpy as np

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.history import has_no_value
from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._jax.transformations import wrapped_by
from jaxexplain._replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Fact,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Library,
    Native,
    Unknown,
    number,
)
from jaxexplain._replay.invocation import MODELS, Invocation, model_for
from jaxexplain._replay.scope import Scope
from jaxexplain._source.source import FunctionNode
from jaxexplain._values.arrays import ArrayType, array_type, is_array, is_jax_array
from jaxexplain._values.callees import callee_of
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.objects import attribute, closure_of, is_a, is_instance_of
from jaxexplain._values.ownership import Owner, owner_of
from jaxexplain._values.records import fields_of, is_users_class
from jaxexplain._values.registry import is_node_class

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

MAX_PARTS = 32
MAX_DEPTH = 6
MAX_OBJECTS = 1_500
_OPTIONS = ("in_axes", "out_axes", "argnums", "has_aux", "static_argnums", "static_argnames")
K = TypeVar("K", bound=Hashable)


def lift(
    machine: Machine,
    live: object,
    node: ast.AST | None,
    scope: Scope,
    sources: tuple[Hop, ...] = (),
    depth: int = MAX_DEPTH,
) -> Hop:
    hop = Hop(cast(Fact, live), How.SEEN, node, scope, sources)
    is_fixed = is_a(live, ModuleType, type, np.dtype, enum.Enum)
    if type(live) in CONSTANTS or is_fixed or model_for(live) or is_pure(live):
        return hop
    machine.program.holders.append(hop)
    if id(live) in machine.lifted:
        hop.fact = machine.lifted[id(live)][0]
    elif is_array(live):
        hop.fact = _array(live)
    elif depth and len(machine.lifted) < MAX_OBJECTS:
        machine.steps += 1
        machine.lifted[id(live)] = Unknown(id(live)), live  # for the cycles in it
        with machine.journal.beforehand():
            hop.fact = _Lifter(machine, hop, depth - 1).fact_of(live)
        machine.lifted[id(live)] = hop.fact, live
    else:
        hop.fact = Unknown(id(live))
    hop.label = live
    return hop


def _array(live: object) -> Fact:
    found = array_type(live)
    if found is None or kind_of(live) is not Kind.ARRAY:
        return Unknown(id(live))
    if not all(type(size) is int for size in found.shape):
        return Unknown(id(live))
    if is_jax_array(live):
        return Array(found, Library.JAX, has_no_value(live))
    return Array(ArrayType(found.shape, jax.dtypes.canonicalize_dtype(found.dtype)), Library.NUMPY)


class _Lifter:
    def __init__(self, machine: Machine, hop: Hop, depth: int) -> None:
        self.machine, self.hop, self.depth = machine, hop, depth

    def part(self, live: object) -> Hop:
        hop = self.hop
        return lift(self.machine, live, hop.node, hop.scope, hop.sources, self.depth)

    def parts(self, pairs: Iterable[tuple[K, object]]) -> dict[K, Hop]:
        return {key: self.part(item) for key, item in islice(pairs, MAX_PARTS)}

    def fact_of(self, live: Any) -> Fact:
        cls = type(live)
        if live is UNKNOWN or (cls is range and attempt(len, live) is UNKNOWN):
            return Unknown(0)
        if cls is list or cls is tuple or cls is range:
            rest = self.part(UNKNOWN)
            rest.fact = number(int) if cls is range else rest.fact
            items = [*map(self.part, islice(live, MAX_PARTS))]
            return Items(cls, items, rest, len(live), repeats=cls is range)
        if is_instance_of(live, "flax.core.FrozenDict"):
            return self.entries(attribute(live, "_dict"), cls)
        if is_a(live, dict):
            return self.entries(live, cls) if not is_users_class(cls) else Unknown(id(live))
        if is_a(live, tuple) and is_node_class(cls):
            names = getattr(cls, "_fields", ())
            pairs = zip(names, tuple.__iter__(live), strict=False)
            return Instance(cls, self.parts(pairs)) if 0 < len(names) <= MAX_PARTS else Unknown(0)
        if callable(live) and (found := self.callable(live)) is not None:
            return found
        is_built_in = any(base.__module__ == "builtins" for base in cls.__mro__[:-1])
        if kind_of(live) in (Kind.FOREIGN, Kind.LAZY) or is_built_in or cls is object:
            return Unknown(id(live))
        fields = fields_of(live)
        is_open = len(fields) > MAX_PARTS or not all(map(is_users_class, cls.__mro__[:-1]))
        return Instance(cls, self.parts(fields.items()), is_open)

    def entries(self, live: dict[Hashable, object], cls: type) -> Entries:
        first = islice(dict.items(live), MAX_PARTS)
        held = self.parts(pair for pair in first if type(pair[0]) in CONSTANTS)
        return Entries(held, len(held) < dict.__len__(live) or cls is not dict, cls)

    def callable(self, live: Any) -> Fact:
        """None for an instance that can be called."""
        if made := wrapped_by(live):
            options = {k: self.part(v) for k, v in made.options.items() if k in _OPTIONS}
            return self.applied(f"jax.{made.name}", [self.part(made.function)], options)
        if type(live) is MethodType:
            return bound(self.part(live.__func__), self.part(live.__self__))
        if is_a(live, functools.partial):
            args = [*map(self.part, (live.func, *live.args))]
            return self.applied("functools.partial", args, self.parts(live.keywords.items()))
        if type(live) is FunctionType and owner_of(live.__code__, live.__globals__) is Owner.USER:
            return self.function(live)
        if kind_of(live) is Kind.CALLABLE or attribute(live, "__wrapped__") is not UNKNOWN:
            inside = callee_of(live)
            if inside and inside.is_users:
                function = self.function(inside.function)
                return Unknown(
                    id(live), frozenset([function] if type(function) is Function else [])
                )
            return cast(Fact, live)
        return None

    def applied(self, name: str, args: list[Hop], kwargs: dict[str, Hop]) -> Fact:
        hop = self.hop
        call = Invocation(self.machine, hop.node, hop.scope, hop, args, kwargs)
        made = MODELS[name](call) if name in MODELS else call.unknown(*args, is_learnable=False)
        return made.fact if type(made) is Hop else made

    def function(self, live: FunctionType) -> Function | Unknown:
        machine, code = self.machine, live.__code__
        source = machine.program.source(code.co_filename)
        node = source.definition_of(code) if source else None
        if source is None or not isinstance(node, FunctionNode):
            return Unknown(id(live))
        if code.co_freevars and len(made := machine.defined.get(node, [])) == 1:
            return made[0]  # whose closure the replay has the origins of
        module = machine.open(source, source.tree, live.__globals__)
        closure = machine.open(source, None, live.__globals__, module)
        closure.variables = {name: self.part(each) for name, each in closure_of(live).items()}
        names = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(names, (live.__defaults__ or ())[::-1], strict=False))
        return Function(node, closure, self.parts((defaults | (live.__kwdefaults__ or {})).items()))


def bound(function: Hop, receiver: Hop) -> Native:
    def run(call: Invocation) -> Hop:
        return call.forward(function, [receiver, *call.args], call.kwargs)

    return Native("method", run, function, receiver)
