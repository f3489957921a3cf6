"""Operators and truth in a replay."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from typing import Any, cast

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._replay import arrays
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Extent,
    Fact,
    Function,
    Hop,
    Instance,
    Items,
    Native,
    NotKnown,
    Refusal,
    Unknown,
    holder,
)
from jaxexplain._replay.instances import special
from jaxexplain._replay.invocation import Invocation
from jaxexplain._replay.joining import Joiner
from jaxexplain._values.cheap import is_cheap
from jaxexplain._values.objects import defines
from jaxexplain._values.records import is_users_class

MAX_LISTED = 64
METHODS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and", ast.BitOr: "or",
    ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift", ast.Eq: "eq", ast.NotEq: "ne",
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.USub: "neg", ast.UAdd: "pos",
    ast.Invert: "invert",
}  # fmt: skip
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_WITHOUT_IDENTITY = (Unknown, Array, Native, Function, Items, Entries, Instance)
_NUMBERS = (bool, int, float, complex)


def operate(call: Invocation, op: ast.AST, *operands: Hop) -> Hop:
    method = METHODS[type(op)]
    function = getattr(operator, f"__{method}__")
    first, last = operands[0].fact, operands[-1].fact
    kinds = {type(first), type(last)}
    if method == "mod" and type(first) is str:
        return _formatted(call, first, operands[1])
    if kinds <= CONSTANTS:
        return call.made(computed(function, *operands), *operands)
    if kinds <= {Array, *_NUMBERS}:
        return arrays.operated(call, function, operands)
    if type(first) is Instance and defines_own(first, f"__{method}__"):
        result = special(call, operands[0], f"__{method}__", *operands[1:])
        is_declined = getattr(result.birth.node, "id", "") == "NotImplemented"
        return call.unknown(*operands) if is_declined else result
    if Instance in kinds or Unknown in kinds:
        may_have_called(call, operands if Instance in kinds else ())
    elif Array in kinds:
        return arrays.with_another(call, function, operands)
    elif Items in kinds:
        return _on_sequences(call, method, operands)
    elif type(first) is Entries and type(last) is Entries and method == "or":
        if first.cls is last.cls is dict and not last.is_open:
            return call.made(Entries(first.entries | last.entries, first.is_open), *operands)
    elif kinds & {Entries, Function, Native, type(None)} and method not in ("eq", "ne", "or"):
        raise Refusal(*(each for each in operands if type(each.fact) not in _NUMBERS))
    return call.unknown(*operands, label=method)


def defines_own(instance: Instance, name: str) -> bool:
    bases = instance.cls.__mro__ if instance.cls is not None else ()
    return next((is_users_class(base) for base in bases if name in vars(base)), False)


def computed(function: Callable[..., object], *operands: Hop) -> Fact:
    """What a builtin or an operator really gives for these literals. The replay runs no other."""
    values = [*map(literal_of, operands)]
    if not is_cheap(function, values):
        raise NotKnown
    result = attempt(function, *values)
    if result is UNKNOWN:
        raise Refusal(*operands)
    return cast(Fact, result)


def literal_of(hop: Hop, depth: int = 4) -> Any:
    fact = hop.fact
    if type(fact) is Items and fact.is_whole and fact.cls in (list, tuple) and depth:
        return fact.cls(literal_of(item, depth - 1) for item in fact.items)
    if type(fact) not in CONSTANTS:
        raise NotKnown
    return fact


def _formatted(call: Invocation, template: str, values: Hop) -> Hop:
    fact = values.fact
    given = fact.items if type(fact) is Items and fact.cls is tuple else [values]
    codes = re.findall(r"%[-+ #\d.]*([a-z])", template) if is_cheap(None, [template]) else []
    for code, item in zip(codes, given, strict=False):
        if code in "defg":
            arrays.check_number(item)
    return call.unknown(values)


def _on_sequences(call: Invocation, method: str, operands: tuple[Hop, ...]) -> Hop:
    first, second = operands[0].fact, operands[-1].fact
    if any(type(fact) is Items and fact.cls not in (list, tuple) for fact in (first, second)):
        raise NotKnown
    if method in _COMPARISONS:
        return call.made(computed(getattr(operator, method), *operands), *operands)
    if method == "add" and type(first) is Items and type(second) is Items:
        if first.cls is not second.cls:
            raise Refusal(*operands)
        joined = chained(call, first, second)
        joined.counted_by = (*map(Extent, operands),)
        return call.made(joined, *operands)
    sequence, count = (operands[0], operands[-1])[:: 1 if type(first) is Items else -1]
    held, times = sequence.fact, count.fact
    if method != "mul" or type(held) is not Items or type(times) not in (int, bool):
        raise Refusal(sequence)
    assert isinstance(times, int)
    if held.count is None or not held.is_whole:
        raise NotKnown
    total, listed = held.count * max(times, 0), min(times, MAX_LISTED // max(held.count, 1))
    rest = Joiner(call).hops(held.items) if listed < times and held.items else None
    counted_by = (Extent(count), *[Extent(sequence)] * (held.count > 1))
    return call.made(Items(held.cls, [*held.items] * listed, rest, total, counted_by), *operands)


def chained(call: Invocation, first: Items, second: Items) -> Items:
    count = None if first.count is None or second.count is None else first.count + second.count
    items = [*first.items, *(second.items if first.is_whole else ())]
    later = [
        *items[MAX_LISTED:],
        *filter(None, [first.rest]),
        *(() if first.is_whole else second.items),
    ]
    later += filter(None, [second.rest])
    rest = Joiner(call, is_loop=True).hops(later) if later else None
    return Items(first.cls, items[:MAX_LISTED], rest, count, repeats=first.repeats)


def is_same_object(left: Hop, right: Hop) -> bool:
    a, b = left.fact, right.fact
    for one, other in ((a, b), (b, a)):
        if one is None and type(other) is not Unknown:
            return other is None
        if type(one) is bool and type(other) is not Unknown and type(other) is not Array:
            return one is other
    first, second = holder(a), holder(b)
    if first and second and (first is second or not (first.twins or second.twins)):
        if first is second or first.cls in (list, dict) or first.cls is not second.cls:
            return first is second
    elif not {type(a), type(b)} & {*_WITHOUT_IDENTITY, *CONSTANTS}:
        return a is b
    raise NotKnown


def contains(call: Invocation, whole: Hop, wanted: Hop) -> bool:
    fact = whole.fact
    if type(fact) is Entries and type(wanted.fact) in CONSTANTS:
        if wanted.fact in fact.entries or not fact.is_open:
            return wanted.fact in fact.entries
    elif type(fact) is not Entries and type(fact) in (Items, str):
        return bool(computed(operator.contains, whole, wanted))
    may_have_called(call, [whole])
    raise NotKnown


def truth(call: Invocation, hop: Hop) -> bool | None:
    """None if it is not known."""
    fact = hop.fact
    if type(fact) in CONSTANTS:
        return bool(fact)
    if type(fact) is Array and (fact.traced or fact.type.size > 1):
        raise Refusal(hop)
    if type(fact) is Items and fact.cls in (list, tuple, range):
        return bool(fact.items or fact.count) if fact.items or fact.count is not None else None
    if type(fact) is Entries:
        has_key = any(type(key) in CONSTANTS for key in fact.entries)
        return has_key if has_key or not fact.is_open else None
    if type(fact) is Instance and fact.cls is not None:
        if not (defines(fact.cls, "__bool__") or defines(fact.cls, "__len__")):
            return True
        may_have_called(call, [hop])
    return True if type(fact) in (Function, Native) else None
