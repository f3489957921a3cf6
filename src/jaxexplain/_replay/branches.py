"""`if`, `match`, `try` and `with` in a replay. Where the path is not known, all are taken."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from jaxexplain._replay.calling import one_of
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.facts import CONSTANTS, Function, Hop, Instance, Unknown
from jaxexplain._replay.instances import special
from jaxexplain._replay.invocation import Invocation, here
from jaxexplain._replay.joining import Joiner
from jaxexplain._replay.operators import defines_own
from jaxexplain._replay.scope import Scope
from jaxexplain._replay.statements import condition, executes
from jaxexplain._replay.targets import assign

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

Path = Callable[[], bool]  # answers whether it leaves its block


@executes(ast.If)
def _if(machine: Machine, node: ast.If, scope: Scope) -> bool:
    holds = condition(machine, node.test, scope)
    if holds is not None:
        return machine.execute(node.body if holds else node.orelse, scope)
    blocks = [node.body, node.orelse]
    # The block that the live frame is in comes first, since the replay may end there.
    blocks.sort(key=lambda block: not any(machine.follower.leads_through(scope, n) for n in block))
    return one_of(here(machine, node, scope), [partial(machine.execute, b, scope) for b in blocks])


@executes(ast.Match)
def _match(machine: Machine, node: ast.Match, scope: Scope) -> bool:
    subject = machine.evaluate(node.subject, scope)

    def from_case(index: int) -> bool:
        if index == len(node.cases):
            return False
        case = node.cases[index]
        matches = _matches(machine, case.pattern, subject, scope)
        if matches is False:
            return from_case(index + 1)
        for name, target in scope.source.names_bound_in(case.pattern).items():
            captured = machine.unknown(target, scope, (subject,), is_learnable=False)
            machine.journal.write((machine.holder_of(name, scope), name), captured)
        if case.guard:
            may_have_called(here(machine, case.guard, scope), (), case.guard)
            machine.forget(case.guard, scope)
        if matches and not case.guard:
            return machine.execute(case.body, scope)
        paths = [partial(machine.execute, case.body, scope), partial(from_case, index + 1)]
        return one_of(here(machine, node, scope), paths)

    return from_case(0)


def _matches(machine: Machine, pattern: ast.pattern, subject: Hop, scope: Scope) -> bool | None:
    is_constant = type(subject.fact) in CONSTANTS
    match pattern:
        case ast.MatchAs(pattern=None):
            return True
        case ast.MatchSingleton(value=value) if is_constant:
            return subject.fact is value
        case ast.MatchValue(value=ast.Constant(value=literal)) if is_constant:
            return subject.fact == literal
        case ast.MatchOr(patterns=patterns):
            found = [_matches(machine, each, subject, scope) for each in patterns]
            return True if True in found else None if None in found else False
    return None


@executes(ast.Try, ast.TryStar)
def _try(machine: Machine, node: ast.Try | ast.TryStar, scope: Scope) -> bool:
    at, exits = here(machine, node, scope), len(scope.exits)

    def handle(handler: ast.ExceptHandler) -> bool:
        if handler.name:
            machine.journal.write(
                (machine.holder_of(handler.name, scope), handler.name), at.unknown()
            )
        return machine.execute(handler.body, scope)

    body, otherwise = (partial(machine.execute, block, scope) for block in (node.body, node.orelse))
    handlers = [partial(handle, handler) for handler in node.handlers]
    is_left = _guarded(at, body, otherwise, handlers) if handlers else body()
    if not node.finalbody:
        return is_left
    return _cleaned_up(at, exits, is_left, partial(machine.execute, node.finalbody, scope))


def _guarded(at: Invocation, body: Path, otherwise: Path, handlers: Sequence[Path]) -> bool:
    """Nearly anything can raise, so a handler starts from all that was ever true in the body."""
    machine, journal, start = at.machine, at.machine.journal, at.machine.journal.now
    machine.doubt += 1
    try:
        is_left = body()
    finally:
        machine.doubt -= 1
    after = journal.now
    Joiner(at).all_since(start)

    def unraised() -> bool:
        journal.go_back(after)
        return is_left or otherwise()

    return one_of(at, [unraised, *handlers])


def _cleaned_up(at: Invocation, earlier: int, is_left: bool, clean_up: Path) -> bool:
    """The clean-up runs on each way out, also after a `return` or a `break`."""
    journal, exits = at.machine.journal, at.scope.exits
    jumps, exits[earlier:] = exits[earlier:], []
    if jumps:
        Joiner(at).moments([*(moment for _, moment in jumps), *[journal.now] * (not is_left)])
    is_overruled = clean_up()
    exits += [] if is_overruled else [(kind, journal.now) for kind, _ in jumps]
    return is_left or is_overruled


@executes(ast.With)
def _with(machine: Machine, node: ast.With, scope: Scope) -> bool:
    def from_item(index: int) -> bool:
        if index == len(node.items):
            return machine.execute(node.body, scope)
        item, exits = node.items[index], len(scope.exits)
        manager, at = (
            machine.evaluate(item.context_expr, scope),
            here(machine, item.context_expr, scope),
        )
        entered = _notify(at, manager, "__enter__")
        if item.optional_vars:
            assign(machine, item.optional_vars, entered, scope)
        body, start = partial(from_item, index + 1), machine.journal.now
        refusals = len(machine.follower.refusals)
        if _may_swallow(manager, item.context_expr):
            is_left = _guarded(at, body, lambda: False, [lambda: False])
        elif (
            (is_left := body())
            and len(scope.exits) == exits
            and machine.follower.refusals[refusals:]
        ):
            Joiner(at).all_since(start)
            is_left = False
        unknowns = [at.unknown(is_learnable=False)] * 3
        return _cleaned_up(
            at, exits, is_left, lambda: not _notify(at, manager, "__exit__", *unknowns)
        )

    return from_item(0)


def _notify(at: Invocation, manager: Hop, method: str, *args: Hop) -> Hop:
    """A model of a context manager is an instance with the fields `__enter__` and `__exit__`."""
    fact = manager.fact
    if type(fact) is Instance and method in fact.fields:
        return at.invoke(fact.fields[method])
    if type(fact) is Instance and defines_own(fact, method):
        return special(at, manager, method, *args)
    may_have_called(at, [manager])
    return at.unknown(manager)


def _may_swallow(manager: Hop, written: ast.expr) -> bool:
    fact, function = manager.fact, getattr(written, "func", None)
    name = getattr(function, "attr", None) or getattr(function, "id", None)
    is_users = type(fact) is Instance and defines_own(fact, "__exit__")
    has_code = type(fact) is Unknown and any(type(each) is Function for each in fact.holds)
    return is_users or has_code or name in ("suppress", "raises", "assertRaises")
