"""What each kind of expression gives in a replay."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from jaxexplain._replay.calling import one_of
from jaxexplain._replay.containers import append, get_attribute, get_item, item_at, items_of
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.facts import (
    CONSTANTS,
    MAPPING,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    NotKnown,
    Refusal,
    Slice,
    Unnamed,
    extent_of,
    number,
)
from jaxexplain._replay.instances import picked
from jaxexplain._replay.invocation import Invocation, here
from jaxexplain._replay.joining import Joiner
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.names import look_up
from jaxexplain._replay.operators import (
    MAX_LISTED,
    chained,
    computed,
    contains,
    is_same_object,
    operate,
    truth,
)
from jaxexplain._replay.scope import Scope
from jaxexplain._source.rewrites import Reference, original_of
from jaxexplain._source.source import COMPREHENSIONS, FunctionNode
from jaxexplain._values.objects import loaded
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

Evaluator = Callable[["Machine", Any, Scope], Hop]
"""Takes a node of its kind."""
E = TypeVar("E", bound=Evaluator)
EXPRESSIONS: dict[type, Evaluator] = {}


def evaluates(*kinds: type) -> Callable[[E], E]:
    def register(run: E) -> E:
        EXPRESSIONS.update(dict.fromkeys(kinds, run))
        return run

    return register


@evaluates(ast.Constant)
def _constant(machine: Machine, node: ast.Constant, scope: Scope) -> Hop:
    return Hop(node.value, How.WRITTEN, node, scope)


@evaluates(ast.Name)
def _name(machine: Machine, node: ast.Name, scope: Scope) -> Hop:
    found = scope.variables.get(node.id) or look_up(machine, node.id, node, scope)
    return Hop(found.fact, How.READ, node, scope, (found,))


@evaluates(Reference)
def _reference(machine: Machine, node: Reference, scope: Scope) -> Hop:
    return lift(machine, loaded(node.dotted), node, scope)


@evaluates(ast.Attribute)
def _attribute(machine: Machine, node: ast.Attribute, scope: Scope) -> Hop:
    owner = machine.evaluate(node.value, scope)
    return get_attribute(Invocation(machine, node, scope, owner), owner, node.attr)


@evaluates(ast.Subscript)
def _subscript(machine: Machine, node: ast.Subscript, scope: Scope) -> Hop:
    owner, index = machine.evaluate(node.value, scope), machine.evaluate(node.slice, scope)
    if type(owner.fact) in (Items, Entries) and not isinstance(node.slice, ast.Constant):
        scope.indexes += 1
    return get_item(Invocation(machine, node, scope, owner), owner, index)


@evaluates(ast.Slice)
def _slice(machine: Machine, node: ast.Slice, scope: Scope) -> Hop:
    start, stop, step = (
        machine.evaluate(each, scope) if each else Hop(None, How.WRITTEN, None, scope)
        for each in (node.lower, node.upper, node.step)
    )
    return Hop(Slice((start, stop, step)), How.WRITTEN, node, scope, (start, stop, step))


def _spread(machine: Machine, nodes: Sequence[ast.expr], scope: Scope, cls: type) -> Items:
    """The values of some items or arguments, with those of each `*`."""
    if not any(isinstance(node, ast.Starred) for node in nodes):
        return Items(cls, [machine.evaluate(node, scope) for node in nodes])
    found, counted_by = Items(cls, []), []
    for node in nodes:
        taken = machine.changes.get(node, node)
        call = here(machine, node, scope)
        if isinstance(taken, ast.Starred):
            whole = machine.evaluate(taken.value, scope)
            more = items_of(call, whole)
            count = more.count if more.count is not None and more.count <= MAX_LISTED else 0
            more = (
                Items(cls, [item_at(call, whole, more, i) for i in range(count)]) if count else more
            )
            counted_by.append(extent_of(whole))
        else:
            more = Items(cls, [machine.evaluate(node, scope)])
        found = chained(call, found, more)
    found.counted_by = tuple(counted_by)
    return found


@evaluates(ast.Tuple, ast.List)
def _sequence(machine: Machine, node: ast.Tuple | ast.List, scope: Scope) -> Hop:
    made = _spread(machine, node.elts, scope, tuple if isinstance(node, ast.Tuple) else list)
    return Hop(made, How.WRITTEN, node, scope, (*made.items,))


@evaluates(ast.Set)
def _set(machine: Machine, node: ast.Set, scope: Scope) -> Hop:
    _spread(machine, node.elts, scope, set)
    raise NotKnown


@evaluates(ast.Dict)
def _dict(machine: Machine, node: ast.Dict, scope: Scope) -> Hop:
    entries: dict[Hashable, Hop] = {}
    values, is_known = [], True
    for written, item in zip(node.keys, node.values, strict=True):
        key, value = written and machine.evaluate(written, scope), machine.evaluate(item, scope)
        values.append(value)
        if key is None and type(value.fact) is Entries and not value.fact.is_open:
            entries |= value.fact.entries
        elif key and type(key.fact) in CONSTANTS:
            entries[key.fact] = value
        else:
            entries, is_known = (
                {Unnamed(None): machine.unknown(node, scope, (*values,), 0, False)},
                False,
            )
    return Hop(Entries(entries, not is_known), How.WRITTEN, node, scope, (*values,))


@evaluates(ast.Call)
def _call(machine: Machine, node: ast.Call, scope: Scope) -> Hop:
    callee = machine.evaluate(node.func, scope)
    given = _spread(machine, node.args, scope, tuple)
    kwargs, unplaced = {}, [*filter(None, [given.rest])]
    for keyword in node.keywords:
        value = machine.evaluate(keyword.value, scope)
        if keyword.arg:
            kwargs[keyword.arg] = value
        elif type(value.fact) is Entries:
            call = Invocation(machine, keyword.value, scope, value)
            held = value.fact.entries.items()
            kwargs |= {k: picked(call, value, Key(k), item) for k, item in held if type(k) is str}
            unplaced += [value] * value.fact.is_open
        elif type(value.fact) is Instance and value.fact.state == MAPPING:
            call = Invocation(machine, keyword.value, scope, value)
            fields = value.fact.fields.items()
            kwargs |= {k: picked(call, value, Key(k, True), item) for k, item in fields}
        elif value.fact is None or type(value.fact) in (Items, Array):
            raise Refusal(value)
        else:
            unplaced.append(value)
    call = Invocation(machine, node, scope, callee, given.items, kwargs, bool(unplaced))
    may_have_called(call, unplaced)
    return machine.call(call)


@evaluates(ast.BinOp)
def _binary(machine: Machine, node: ast.BinOp, scope: Scope) -> Hop:
    left, right = machine.evaluate(node.left, scope), machine.evaluate(node.right, scope)
    return operate(Invocation(machine, node, scope, left), node.op, left, right)


@evaluates(ast.UnaryOp)
def _unary(machine: Machine, node: ast.UnaryOp, scope: Scope) -> Hop:
    operand = machine.evaluate(node.operand, scope)
    call = Invocation(machine, node, scope, operand)
    if not isinstance(node.op, ast.Not):
        return operate(call, node.op, operand)
    holds = truth(call, operand)
    return call.made(number(bool) if holds is None else not holds, operand)


@evaluates(ast.Compare)
def _compare(machine: Machine, node: ast.Compare, scope: Scope) -> Hop:
    left = machine.evaluate(node.left, scope)
    call = Invocation(machine, node, scope, left)
    for count, (op, written) in enumerate(zip(node.ops, node.comparators, strict=True), 1):
        right = machine.evaluate(written, scope)
        if isinstance(op, ast.Is | ast.IsNot):
            result = call.made(is_same_object(left, right) == isinstance(op, ast.Is), left, right)
        elif isinstance(op, ast.In | ast.NotIn):
            result = call.made(contains(call, right, left) == isinstance(op, ast.In), left, right)
        else:
            result = operate(call, op, left, right)
        if count == len(node.ops) or truth(call, result) is False:
            break
        if result.fact is not True:
            may_have_called(call, (), node)
            raise NotKnown
        left = right
    return result


@evaluates(ast.BoolOp)
def _either(machine: Machine, node: ast.BoolOp, scope: Scope) -> Hop:
    at = here(machine, node, scope)

    def from_operand(index: int) -> Hop:
        hop = machine.evaluate(node.values[index], scope)
        if index + 1 == len(node.values):
            return hop
        if (holds := truth(at, hop)) is None:
            return _any_of(at, [lambda: hop, lambda: from_operand(index + 1)])
        return hop if holds == isinstance(node.op, ast.Or) else from_operand(index + 1)

    return _read(at, from_operand(0))


@evaluates(ast.IfExp)
def _conditional(machine: Machine, node: ast.IfExp, scope: Scope) -> Hop:
    at = here(machine, node, scope)
    holds = truth(at, machine.evaluate(node.test, scope))
    sides = [partial(machine.evaluate, side, scope) for side in (node.body, node.orelse)]
    return _read(at, _any_of(at, sides) if holds is None else sides[not holds]())


def _any_of(at: Invocation, sides: Sequence[Callable[[], Hop]]) -> Hop:
    values: list[Hop] = []
    one_of(at, [lambda side=side: values.append(side()) for side in sides])
    return Joiner(at).hops(values)


def _read(at: Invocation, hop: Hop) -> Hop:
    return hop if hop.node is at.node else at.made(hop.fact, hop, how=How.READ)


@evaluates(ast.NamedExpr)
def _walrus(machine: Machine, node: ast.NamedExpr, scope: Scope) -> Hop:
    value, holder = machine.evaluate(node.value, scope), scope
    while isinstance(holder.node, COMPREHENSIONS) and holder.outer:
        holder = holder.outer
    named = Hop(value.fact, How.NAMED, node.target, scope, (value,))
    machine.journal.write(
        (
            holder if holder is not scope else machine.holder_of(node.target.id, scope),
            node.target.id,
        ),
        named,
    )
    if holder is not scope:
        machine.journal.write((scope, node.target.id), named)
    return Hop(value.fact, How.READ, node, scope, (value,))


@evaluates(ast.Lambda)
def define(machine: Machine, node: FunctionNode, scope: Scope) -> Hop:
    declared = node.args
    positional = [*declared.posonlyargs, *declared.args]
    written = [
        *zip(positional[::-1], declared.defaults[::-1], strict=False),
        *zip(declared.kwonlyargs, declared.kw_defaults, strict=True),
    ]
    defaults = {name.arg: machine.evaluate(value, scope) for name, value in written if value}
    own = original_of(node)
    function = Function(own if isinstance(own, FunctionNode) else node, scope, defaults)
    machine.defined.setdefault(function.node, []).append(function)
    return Hop(function, How.WRITTEN, node, scope)


@evaluates(ast.JoinedStr)
def _text(machine: Machine, node: ast.JoinedStr, scope: Scope) -> Hop:
    pieces = [machine.evaluate(piece, scope) for piece in node.values]
    return Hop(computed(lambda *all: "".join(all), *pieces), How.COMPUTED, node, scope, (*pieces,))


@evaluates(ast.FormattedValue)
def _formatted(machine: Machine, node: ast.FormattedValue, scope: Scope) -> Hop:
    value = machine.evaluate(node.value, scope)
    fact = value.fact
    if node.format_spec is None and node.conversion < 0 and type(fact) in (int, str):
        return Hop(computed(str, value), How.COMPUTED, node, scope, (value,))
    is_no_number = type(fact) in (Items, Entries, Function, Native, type(None)) or (
        type(fact) is Array and (fact.traced or fact.type.shape)
    )
    if node.format_spec and node.conversion < 0 and is_no_number:
        raise Refusal(value)
    raise NotKnown


@evaluates(ast.Yield, ast.YieldFrom)
def _yield(machine: Machine, node: ast.Yield | ast.YieldFrom, scope: Scope) -> Hop:
    at, made = here(machine, node, scope), scope.yields
    value = machine.evaluate(node.value, scope) if node.value else at.made(None)
    if made is not None and isinstance(node, ast.Yield):
        append(at, made, value)
    elif made is not None:
        machine.change(at, made, chained(at, made, items_of(at, value)))
    return at.unknown(is_learnable=False)
