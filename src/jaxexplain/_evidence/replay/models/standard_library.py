"""The standard library that values pass through: partials, flags, iterators, `math`."""

from __future__ import annotations

import argparse
import ast
import functools
import itertools
import math
import sys
from types import SimpleNamespace
from typing import Any

from jaxexplain._evidence.replay.arrays import check_number
from jaxexplain._evidence.replay.containers import ITERATOR, items_of
from jaxexplain._evidence.replay.expressions import computed, operate
from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    PYTREE_PARTIAL,
    Hop,
    How,
    Instance,
    Items,
    number,
)
from jaxexplain._evidence.replay.invocation import Invocation, Model, model
from jaxexplain._evidence.replay.models.builtins import MAX_LISTED, copied
from jaxexplain._evidence.replay.models.tree_functions import check_callable
from jaxexplain._evidence.replay.trees import constants_in
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.operations.table import NotKnown, Size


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


@model("functools", "reduce")
def reduce(call: Invocation) -> Hop:
    held = items_of(call, call.need(1))
    if not held.is_whole or not (given := [*call.args[2:], *held.items]):
        raise NotKnown
    result = given[0]
    for item in given[1:]:
        result = call.invoke(call.args[0], result, item)
    return result


@model("itertools", "islice")
def first_few(call: Invocation) -> Items:
    made, stop = copied(call, call.need(0), ITERATOR), call.need(1)
    if len(call.args) != 2 or type(stop.fact) is not int:
        return Items(ITERATOR, made.items[-1:], None, made.repeats)
    if made.count is None or stop.fact < made.count:
        made.count = Size(stop.fact, stop)
    del made.items[stop.fact :]
    return made


@model("itertools", "count")
def count(call: Invocation) -> Items:
    return Items(ITERATOR, [call.made(number(int))], None, repeats=True)


@model("itertools", "cycle")
def cycle(call: Invocation) -> Items:
    return Items(ITERATOR, copied(call, call.need(0), ITERATOR).items, None, repeats=True)


@model("itertools", "repeat")
def repeated(call: Invocation) -> Items:
    times = call.option(1, "times")
    count = Size(times, call.need(1, "times")) if type(times) is int and times > 0 else None
    return Items(ITERATOR, [call.need(0)], count, repeats=True)


@model("itertools", "chain")
def chained(call: Invocation) -> Items:
    parts = [copied(call, whole, ITERATOR) for whole in call.args]
    if not all(part.is_whole for part in parts):
        raise NotKnown
    return Items(ITERATOR, [item for part in parts for item in part.items])


@model("itertools", "product")
def combinations(call: Invocation) -> Items:
    parts = [copied(call, whole, ITERATOR) for whole in call.args]
    if call.kwargs or any(part.count is None for part in parts):
        raise NotKnown
    count = math.prod(part.count or 0 for part in parts)
    rows = itertools.product(*(part.items for part in parts))
    listed = MAX_LISTED if all(part.is_whole for part in parts) else 1
    items = [call.pair(*row) for row in itertools.islice(rows, listed)]
    return Items(ITERATOR, items, count, all(part.repeats for part in parts))


def _operator(op: ast.operator) -> Model:
    return lambda call: operate(call, op, call.need(0), call.need(1))


for _name, _op in {"add": ast.Add, "sub": ast.Sub, "mul": ast.Mult, "matmul": ast.MatMult}.items():
    model("operator", _name)(_operator(_op()))


@model("itertools", "pairwise")
def pairwise(call: Invocation) -> Items:
    held = copied(call, call.need(0), ITERATOR)
    if not held.is_whole:
        raise NotKnown
    return Items(ITERATOR, [call.pair(*p) for p in zip(held.items, held.items[1:], strict=False)])


@model("math", "sqrt log log2 log10 exp sin cos tanh ceil floor")
def arithmetic(call: Invocation) -> Any:
    for given in call.args:
        check_number(given)
    if all(type(given.fact) in (int, float) for given in call.args):
        return computed(call.callee.fact, *call.args)
    return number(int if call.callee.fact.__name__ in ("ceil", "floor") else float)


@model("math", "prod")
def product(call: Invocation) -> Hop:
    held = items_of(call, call.need(0))
    if not held.is_whole or any(type(item.fact) is not int for item in held.items):
        raise NotKnown
    return call.made(computed(math.prod, call.need(0)), *held.items, *call.args)


@model("time", "time perf_counter monotonic")
def clock(call: Invocation) -> Any:
    return number(float)


@model("types", "SimpleNamespace")
def namespace(call: Invocation) -> Instance:
    return Instance(SimpleNamespace, dict(call.kwargs), is_open=bool(call.args))


@model("argparse", "ArgumentParser")
def parser(call: Invocation) -> Instance:
    declared: list[Invocation] = []

    def parse(inner: Invocation) -> Instance:
        given = inner.get(0, "args")
        words = constants_in(given) if given and given.fact is not None else sys.argv[1:]
        flags = (_flag(each, words) for each in declared)
        return Instance(argparse.Namespace, dict(filter(None, flags)), is_open=True)

    methods = {
        "add_argument": call.native("add_argument", declared.append),
        "parse_args": call.native("parse_args", parse),
        "parse_known_args": call.native("parse", lambda c: c.pair(c.made(parse(c)), c.unknown())),
    }
    made = Instance(None, methods, is_open=True)
    methods["add_argument_group"] = call.native("add_argument_group", lambda _: made)
    return made


def _flag(declaration: Invocation, words: Any) -> tuple[str, Hop] | None:
    """The value of an option, as made at its `add_argument`."""
    names = [hop.fact for hop in declaration.args if type(hop.fact) is str]
    if not names:
        return None
    longest = next((name for name in names if name.startswith("--")), names[0])
    field = declaration.option(None, "dest", longest.lstrip("-").replace("-", "_"))
    if type(field) is not str:
        return None
    parts = [piece for word in words if type(word) is str for piece in word.split("=", 1)]
    at = next((i for i, word in enumerate(parts) if word in names), None)
    convert, default = declaration.option(None, "type", str), declaration.get(None, "default")
    is_one = declaration.option(None, "nargs") in (None, "?") and "action" not in declaration.kwargs
    is_simple = any(convert is each for each in (int, float, str)) and is_one
    fact: Any = UNKNOWN
    if at is not None:
        fact = attempt(convert, *parts[at + 1 : at + 2]) if is_simple else UNKNOWN
    elif default and type(default.fact) is str:
        fact = attempt(convert, default.fact) if is_simple else UNKNOWN
    elif default:
        return field, declaration.made(default.fact, default, how=How.NAMED, label=longest)
    elif longest.startswith("-"):
        action = declaration.option(None, "action")
        fact = (
            {"store_true": False, "store_false": True}.get(action)
            if type(action) in CONSTANTS
            else UNKNOWN
        )
    if fact is UNKNOWN:
        return field, declaration.unknown()
    return field, declaration.made(fact, how=How.FLAG, label=longest)
