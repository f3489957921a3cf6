"""What each simple statement and each definition does in a replay."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from jaxexplain._replay.containers import delete_item, get_attribute, get_item, items_of, lose
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.expressions import define
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Library,
    NotKnown,
    Refusal,
    Unknown,
    extent_of,
)
from jaxexplain._replay.instances import open_class, special
from jaxexplain._replay.invocation import Invocation, here
from jaxexplain._replay.names import imported, look_up
from jaxexplain._replay.operators import METHODS, chained, defines_own, operate, truth
from jaxexplain._replay.scope import Scope
from jaxexplain._replay.targets import assign, set_attribute, store_at
from jaxexplain._values.objects import is_a

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

Executor = Callable[["Machine", Any, Scope], bool | None]
"""Takes a node of its kind, and answers whether that leaves its block on every path."""
E = TypeVar("E", bound=Executor)
STATEMENTS: dict[type, Executor] = dict.fromkeys(
    (ast.Pass, ast.Global, ast.Nonlocal), lambda *_: False
)


def executes(*kinds: type) -> Callable[[E], E]:
    def register(run: E) -> E:
        STATEMENTS.update(dict.fromkeys(kinds, run))
        return run

    return register


@executes(ast.Expr)
def _expression(machine: Machine, node: ast.Expr, scope: Scope) -> None:
    machine.evaluate(node.value, scope)


@executes(ast.Assign, ast.AnnAssign)
def _assignment(machine: Machine, node: ast.Assign | ast.AnnAssign, scope: Scope) -> None:
    if node.value is not None:
        value = machine.evaluate(node.value, scope)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(machine, target, value, scope)


@executes(ast.AugAssign)
def _update(machine: Machine, node: ast.AugAssign, scope: Scope) -> None:
    call, target, owner, index = here(machine, node, scope), node.target, None, None
    if isinstance(target, ast.Name):
        old = look_up(machine, target.id, target, scope)
    elif isinstance(target, ast.Attribute):
        old = get_attribute(call, owner := machine.evaluate(target.value, scope), target.attr)
    else:
        owner, index = machine.evaluate(target.value, scope), machine.evaluate(target.slice, scope)
        old = get_item(call, owner, index)
    value = machine.evaluate(node.value, scope)
    try:
        new = _in_place(call, node.op, old, value)
    except NotKnown:
        new = call.unknown(old, value)
    store_at(machine, target, new, scope, owner, index)


def _in_place(call: Invocation, op: ast.operator, old: Hop, value: Hop) -> Hop:
    fact, method = old.fact, f"__i{METHODS[type(op)]}__"
    if type(fact) is Instance and defines_own(fact, method):
        return special(call, old, method, value)
    if type(fact) is Items and fact.cls is list and isinstance(op, ast.Add):
        extend(call, fact, value)
        return old
    if type(fact) is Entries or (type(fact) is Items and fact.cls is list):
        lose(call, old, value)
        return old
    if type(fact) is Unknown and type(value.fact) in (Items, Entries):
        lose(call, old, value)
    made = operate(call, op, old, value)
    if type(fact) is Array and fact.library is Library.NUMPY and fact.type.shape:
        fact.numbers = None
        is_kept = type(made.fact) is Array and (made.fact.type, made.fact.library) == (
            fact.type,
            fact.library,
        )
        return made if is_kept else call.unknown(old, value)
    return made


def extend(call: Invocation, held: Items, more: Hop) -> None:
    longer = chained(call, held, items_of(call, more))
    longer.counted_by = (*held.counted_by, extent_of(more))
    call.machine.change(call, held, longer)


@executes(ast.Delete)
def _delete(machine: Machine, node: ast.Delete, scope: Scope) -> None:
    for target in node.targets:
        call = here(machine, target, scope)
        match target:
            case ast.Name(id=name):
                machine.journal.write(
                    (machine.holder_of(name, scope), name), call.unknown(is_learnable=False)
                )
            case ast.Subscript(value=owner, slice=index):
                delete_item(call, machine.evaluate(owner, scope), machine.evaluate(index, scope))
            case ast.Attribute(value=owner, attr=name):
                set_attribute(
                    call, machine.evaluate(owner, scope), name, call.unknown(is_learnable=False)
                )
            case _:
                raise NotKnown


@executes(ast.Import, ast.ImportFrom)
def _import(machine: Machine, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
    """A name that only an import binds is resolved when it is read."""
    bindings = scope.source.bindings(scope.node) if scope.node else {}
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        if any(not isinstance(each, ast.alias) for each in bindings.get(name, ())):
            found = imported(machine, name, alias, scope)
            machine.journal.write((scope, name), found or machine.unknown(alias, scope, ()))


@executes(ast.Return)
def _return(machine: Machine, node: ast.Return, scope: Scope) -> bool:
    bare = Hop(None, How.WRITTEN, node, scope)
    scope.results.append(machine.evaluate(node.value, scope) if node.value else bare)
    return _jump(machine, node, scope)


@executes(ast.Break, ast.Continue)
def _jump(machine: Machine, node: ast.stmt, scope: Scope) -> bool:
    scope.exits.append((type(node), machine.journal.now))
    return True


@executes(ast.Raise)
def _raise(machine: Machine, node: ast.Raise, scope: Scope) -> bool:
    machine.refused(Refusal(), node, scope)
    return True


@executes(ast.Assert)
def _assert(machine: Machine, node: ast.Assert, scope: Scope) -> None:
    test = machine.evaluate(node.test, scope)
    if truth(here(machine, node, scope), test) is False:
        raise Refusal(test)


@executes(ast.FunctionDef, ast.AsyncFunctionDef)
def _function(machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> None:
    made = define(machine, node, scope)
    for written in node.decorator_list[::-1]:
        call = Invocation(machine, written, scope, machine.evaluate(written, scope), [made])
        try:
            made = machine.call(call)
        except Refusal as refusal:
            made = machine.refused(refusal, written, scope)
    machine.journal.write((machine.holder_of(node.name, scope), node.name), made)


@executes(ast.ClassDef)
def _class(machine: Machine, node: ast.ClassDef, scope: Scope) -> None:
    frames = (each.locals for each in machine.follower.frames if each.definition is scope.node)
    cls = next(frames, scope.namespace if scope.outer is None else {}).get(node.name)
    is_only = scope.node and len(scope.source.bindings(scope.node).get(node.name, ())) == 1
    if isinstance(cls, type) and is_a(cls, type) and cls.__name__ == node.name and is_only:
        open_class(machine, cls, node, scope)
        made = Hop(cls, How.WRITTEN, node, scope)
        for written in node.decorator_list:  # what it gives is the live class
            may_have_called(here(machine, written, scope), (), written)
        machine.journal.write((scope, node.name), made)
    else:
        code = Hop(Function(node, scope, {}), How.WRITTEN, node, scope)  # type: ignore[arg-type]
        machine.journal.write((scope, node.name), machine.unknown(node, scope, (code,)))


def condition(machine: Machine, test: ast.expr, scope: Scope) -> bool | None:
    hop = machine.evaluate(test, scope)
    try:
        return truth(here(machine, test, scope), hop)
    except Refusal as refusal:
        machine.refused(refusal, test, scope)
        return None
