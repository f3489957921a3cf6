"""What each kind of statement does in a replay."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from jaxexplain._evidence.replay.calling import merged
from jaxexplain._evidence.replay.containers import get_attribute, get_item
from jaxexplain._evidence.replay.expressions import define, operate, truth
from jaxexplain._evidence.replay.facts import Hop, How, Instance, Items, Refusal, is_known, number
from jaxexplain._evidence.replay.instances import open_class
from jaxexplain._evidence.replay.invocation import Invocation
from jaxexplain._evidence.replay.loops import MIN_ROUNDS, Rounds, add_item, iterate
from jaxexplain._evidence.replay.names import look_up
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._evidence.replay.targets import assign, here, holder_of
from jaxexplain._values.objects import is_a

if TYPE_CHECKING:
    from jaxexplain._evidence.replay.machine import Machine


class Signal(enum.Enum):
    BREAK = enum.auto()
    CONTINUE = enum.auto()
    RETURN = enum.auto()


Executor = Callable[["Machine", Any, Scope], Signal | None]
STATEMENTS: dict[type, Executor] = {
    **dict.fromkeys((ast.Import, ast.ImportFrom, ast.Pass, ast.Delete), lambda *_: None),
    ast.Break: lambda *_: Signal.BREAK,
    ast.Continue: lambda *_: Signal.CONTINUE,
}


def _executes(*kinds: type) -> Callable[[Executor], Executor]:
    def register(run: Executor) -> Executor:
        STATEMENTS.update(dict.fromkeys(kinds, run))
        return run

    return register


@_executes(ast.Expr)
def _expression(machine: Machine, node: Any, scope: Scope) -> None:
    machine.evaluate(node.value, scope)


@_executes(ast.Assign, ast.AnnAssign)
def _assignment(machine: Machine, node: Any, scope: Scope) -> None:
    if node.value is not None:
        value = machine.evaluate(node.value, scope)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(machine, target, value, scope)


@_executes(ast.AugAssign)
def _update(machine: Machine, node: Any, scope: Scope) -> None:
    call, target = here(machine, node, scope), node.target
    if isinstance(target, ast.Name):
        old = look_up(machine, target.id, target, scope)
    elif isinstance(target, ast.Attribute):
        old = get_attribute(call, machine.evaluate(target.value, scope), target.attr)
    else:
        owner = machine.evaluate(target.value, scope)
        old = get_item(call, owner, machine.evaluate(target.slice, scope))
    value = machine.evaluate(node.value, scope)
    if type(old.fact) is Items and old.fact.cls is list and isinstance(node.op, ast.Add):
        iterate(call, value, lambda item: add_item(machine, old.fact, item))
    else:
        assign(machine, target, operate(call, node.op, old, value), scope)


@_executes(ast.Return)
def _return(machine: Machine, node: Any, scope: Scope) -> Signal:
    bare = Hop(None, How.WRITTEN, node, scope)
    scope.results.append(machine.evaluate(node.value, scope) if node.value else bare)
    return Signal.RETURN


@_executes(ast.Raise)
def _raise(machine: Machine, node: Any, scope: Scope) -> Signal:
    machine.refused(Refusal(), node, scope)
    return Signal.RETURN


@_executes(ast.Assert)
def _assert(machine: Machine, node: Any, scope: Scope) -> None:
    test = machine.evaluate(node.test, scope)
    if truth(test) is False:
        raise Refusal(test)


@_executes(ast.FunctionDef, ast.AsyncFunctionDef)
def _function(machine: Machine, node: Any, scope: Scope) -> None:
    made = define(machine, node, scope)
    for written in node.decorator_list[::-1]:
        decorator = machine.evaluate(written, scope)
        decorated = machine.call(Invocation(machine, written, scope, decorator, [made]))
        # One that is not known is taken to leave the function as it is. The frames will tell.
        made = decorated if is_known(decorated.fact) else made
    holder = scope if scope.cls is not None else holder_of(machine, node.name, scope)
    holder.variables[node.name] = made


@_executes(ast.ClassDef)
def _class(machine: Machine, node: Any, scope: Scope) -> None:
    frames = (s.locals for s in machine.guide.stations if s.definition is scope.node)
    cls = next(frames, scope.namespace if scope.outer is None else {}).get(node.name)
    if cls is not None and is_a(cls, type) and cls.__name__ == node.name:
        open_class(machine, cls, node, scope)
        scope.variables[node.name] = Hop(cls, How.WRITTEN, node, scope)
    else:
        machine.forget(node, scope)


def _condition(machine: Machine, test: Any, scope: Scope) -> bool | None:
    hop = machine.evaluate(test, scope)
    try:
        return truth(hop)
    except Refusal as refusal:
        machine.refused(refusal, test, scope)
        return None


@_executes(ast.If)
def _if(machine: Machine, node: Any, scope: Scope) -> Signal | None:
    holds = _condition(machine, node.test, scope)
    if holds is not None:
        return machine.execute(node.body if holds else node.orelse, scope)
    return _one_block_of(machine, [node.body, node.orelse], node, scope)


@_executes(ast.Match)
def _match(machine: Machine, node: Any, scope: Scope) -> Signal | None:
    machine.evaluate(node.subject, scope)
    for case in node.cases:
        machine.forget(case.pattern, scope)
    return _one_block_of(machine, [case.body for case in node.cases], node, scope)


def _one_block_of(machine: Machine, blocks: list[Any], node: Any, scope: Scope) -> Signal | None:
    """The block that the live frame is in, or else all of them, each from the same start."""
    for block in blocks:
        if any(machine.guide.leads_through(scope, each) for each in block):
            return machine.execute(block, scope)
    start, ends, signals = scope.variables, [], []
    machine.doubt += 1
    appended = len(machine.appended)
    try:
        for block in blocks:
            scope.variables = dict(start)
            signals.append(machine.execute(block, scope))
            ends += [] if signals[-1] else [scope.variables]
    finally:
        machine.doubt -= 1
        scope.variables = start
    for held in machine.appended[appended:]:
        held.count = None
    for name in {name: None for end in ends for name in end}:
        start[name] = merged(machine, [end[name] for end in ends if name in end], node, scope)
    return None if ends else signals[0]


@_executes(ast.For, ast.AsyncFor)
def _for(machine: Machine, node: Any, scope: Scope) -> Signal | None:
    signal = None

    def body(item: Hop) -> bool:
        nonlocal signal
        assign(machine, node.target, item, scope)
        signal = machine.execute(node.body, scope)
        return signal in (Signal.BREAK, Signal.RETURN)

    iterate(here(machine, node.iter, scope), machine.evaluate(node.iter, scope), body)
    if signal is not Signal.RETURN and _is_yet_to_fail(machine, node, scope):
        for name, target in scope.source.names_bound_in(node.target).items():
            if (count := scope.variables.get(name)) and type(count.fact) is int:
                scope.variables[name] = here(machine, target, scope).made(number(int), count)
        signal = machine.execute(node.body, scope)
    return _after_loop(machine, node, scope, signal)


@_executes(ast.While)
def _while(machine: Machine, node: Any, scope: Scope) -> Signal | None:
    rounds, signal = Rounds(here(machine, node.test, scope)), None
    while signal not in (Signal.BREAK, Signal.RETURN):
        holds = _condition(machine, node.test, scope)
        if holds is False:
            break
        is_endless = holds is None or isinstance(node.test, ast.Constant) or rounds.are_costly
        if rounds.must_end or (rounds.count >= MIN_ROUNDS and is_endless):
            rounds.skip(None)
            if _is_yet_to_fail(machine, node, scope):
                signal = machine.execute(node.body, scope)
            break
        rounds.begin()
        signal = machine.execute(node.body, scope)
    return _after_loop(machine, node, scope, signal)


def _is_yet_to_fail(machine: Machine, loop: Any, scope: Scope) -> bool:
    """Whether the live line is one that only later rounds get to, as under `if step == 100`."""
    is_inside = any(machine.guide.leads_through(scope, each) for each in loop.body)
    return is_inside and scope.visit is not None and not scope.visit.arrivals


def _after_loop(machine: Machine, node: Any, scope: Scope, signal: Signal | None) -> Signal | None:
    if signal in (Signal.BREAK, Signal.RETURN):
        return signal if signal is Signal.RETURN else None
    return machine.execute(node.orelse, scope)


@_executes(ast.With, ast.AsyncWith)
def _with(machine: Machine, node: Any, scope: Scope) -> Signal | None:
    """A model of a context manager is an instance with the fields `__enter__` and `__exit__`."""
    exits = []
    for item in node.items:
        manager = machine.evaluate(item.context_expr, scope)
        call = here(machine, item.context_expr, scope)
        fields = manager.fact.fields if type(manager.fact) is Instance else {}
        entered = (
            call.invoke(fields["__enter__"]) if "__enter__" in fields else call.unknown(manager)
        )
        exits += [(call, fields["__exit__"])] if "__exit__" in fields else []
        if item.optional_vars:
            assign(machine, item.optional_vars, entered, scope)
    signal = machine.execute(node.body, scope)
    for call, leave in exits[::-1]:
        call.invoke(leave)
    return signal


@_executes(ast.Try, ast.TryStar)
def _try(machine: Machine, node: Any, scope: Scope) -> Signal | None:
    machine.doubt += bool(node.handlers)
    try:
        signal = machine.execute(node.body, scope)
    finally:
        machine.doubt -= bool(node.handlers)
    taken = next((h for h in node.handlers if machine.guide.leads_through(scope, h)), None)
    signal = (
        machine.execute(taken.body, scope)
        if taken
        else signal or machine.execute(node.orelse, scope)
    )
    return machine.execute(node.finalbody, scope) or signal
