"""The standard library that values pass through: partials, decorators, `math`."""

from __future__ import annotations

import ast
import functools
import math

from jaxexplain._replay.arrays import check_number
from jaxexplain._replay.containers import items_of
from jaxexplain._replay.facts import (
    PYTREE_PARTIAL,
    Entries,
    Fact,
    Function,
    Hop,
    Instance,
    Items,
    Native,
    NotKnown,
    holder,
    number,
)
from jaxexplain._replay.invocation import Invocation, Model, model
from jaxexplain._replay.models.tree_functions import check_callable
from jaxexplain._replay.operators import computed, operate
from jaxexplain._source.effects import effects_of
from jaxexplain._values.records import declared_fields


@model("functools", "partial")
@model("jax.tree_util", "Partial")
def partial(call: Invocation) -> Hop:
    function = check_callable(call.need(0))

    def run(later: Invocation) -> Hop:
        return later.forward(function, [*call.args[1:], *later.args], call.kwargs | later.kwargs)

    name = "partial" if call.callee.fact is functools.partial else PYTREE_PARTIAL
    return call.native(name, run, *call.given)


@model("functools", "wraps")
def wraps(call: Invocation) -> Hop:
    return call.native("wraps", lambda later: later.need(0))


@model("functools", "cache lru_cache")
@model("abc", "abstractmethod")
@model("typing", "final override no_type_check")
@model("jaxtyping", "jaxtyped")
@model("beartype", "beartype")
@model("typeguard", "typechecked")
@model("jaxexplain", "explain")
def decorator(call: Invocation) -> Hop:
    """It gives what its function gives."""
    function = call.get(0)
    if function is None or type(function.fact) not in (Function, Native):
        return call.native("decorator", decorator)
    if type(function.fact) is Function and not effects_of(function.fact.node).are_none:
        is_cached = any(
            each is call.callee.birth.fact for each in (functools.cache, functools.lru_cache)
        )
        if is_cached or type(call.callee.fact) is Native:
            raise NotKnown  # a call that is cached has no effects
    return function


@model("functools", "reduce")
def reduce(call: Invocation) -> Hop:
    held = items_of(call, call.need(1))
    if not held.is_whole or not (given := [*call.args[2:], *held.items]):
        raise NotKnown
    return functools.reduce(lambda total, item: call.invoke(call.args[0], total, item), given)


def _operator(op: ast.operator) -> Model:
    return lambda call: operate(call, op, call.need(0), call.need(1))


for _name, _op in {"add": ast.Add, "sub": ast.Sub, "mul": ast.Mult, "matmul": ast.MatMult}.items():
    model("operator", _name)(_operator(_op()))


@model("math", "sqrt log log2 log10 exp sin cos tanh ceil floor")
def arithmetic(call: Invocation) -> Fact:
    for given in call.args:
        check_number(given)
    if all(type(given.fact) in (int, float) for given in call.args):
        return computed(call.function, *call.args)
    return number(int if call.function in (math.ceil, math.floor) else float)


@model("math", "prod")
def product(call: Invocation) -> Hop:
    held = items_of(call, call.need(0))
    if call.kwargs:
        raise NotKnown
    return call.made(computed(math.prod, call.made(held)), *held.items)


@model("time", "time perf_counter monotonic")
def clock(call: Invocation) -> Fact:
    return number(float)


@model("types", "SimpleNamespace")
@model("argparse", "Namespace")
def namespace(call: Invocation) -> Instance:
    cls = call.function
    return Instance(
        cls if isinstance(cls, type) else None, {**call.kwargs}, is_open=bool(call.args)
    )


@model("dataclasses", "asdict")
def as_dict(call: Invocation) -> Entries:
    instance = call.known(0, Instance)
    if (
        instance.is_open
        or call.kwargs
        or any(holder(hop.fact) for hop in instance.fields.values() if not _is_flat(hop))
    ):
        raise NotKnown
    names = (
        [each.name for each in declared_fields(instance.cls)] if instance.cls is not None else []
    )
    return Entries({name: instance.fields[name] for name in names if name in instance.fields})


def _is_flat(hop: Hop) -> bool:
    return (
        type(hop.fact) is Items
        and hop.fact.cls is tuple
        and not any(holder(each.fact) for each in hop.fact.items)
    )
