"""Comprehensions and generator expressions in a replay."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from jaxexplain._replay.calling import one_of
from jaxexplain._replay.containers import append, set_item
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.expressions import evaluates
from jaxexplain._replay.facts import (
    ITERATOR,
    Entries,
    Function,
    Hop,
    How,
    Items,
    extent_of,
    parts,
)
from jaxexplain._replay.invocation import here
from jaxexplain._replay.loops import iterate
from jaxexplain._replay.scope import Scope
from jaxexplain._replay.statements import condition
from jaxexplain._replay.targets import assign

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

Comprehension = ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.SetComp


def _is_read_at_once(parent: ast.AST | None) -> bool:
    if isinstance(parent, ast.Assign):
        return isinstance(parent.targets[0], ast.Tuple | ast.List)
    return isinstance(parent, ast.Call | ast.Starred)


@evaluates(ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.SetComp)
def _comprehension(machine: Machine, node: Comprehension, scope: Scope) -> Hop:
    first = machine.evaluate(node.generators[0].iter, scope)
    start = machine.journal.now
    inner = machine.open(scope.source, node, scope.namespace, scope)
    inner.seen, inner.activation, inner.live_node = scope.seen, scope.activation, scope.live_node
    inner.caller, inner.call = scope.caller, scope.call
    at, cls = here(machine, node, inner), list if isinstance(node, ast.ListComp) else ITERATOR
    fact = Entries({}) if isinstance(node, ast.DictComp) else Items(cls, [])
    made = Hop(fact, How.WRITTEN, node, scope)

    def add() -> None:
        if isinstance(node, ast.DictComp):
            key = machine.evaluate(node.key, inner)
            set_item(at, made, key, machine.evaluate(node.value, inner))
        elif type(fact) is Items:
            append(at, fact, machine.evaluate(node.elt, inner))

    def from_test(level: int, index: int) -> None:
        tests = node.generators[level].ifs
        if index == len(tests):
            from_clause(level + 1) if node.generators[level + 1 :] else add()
        elif holds := condition(machine, tests[index], inner):
            from_test(level, index + 1)
        elif holds is None:
            one_of(at, [lambda: from_test(level, index + 1), lambda: None])

    def from_clause(level: int) -> None:
        clause = node.generators[level]

        def body(item: Hop) -> None:
            assign(machine, clause.target, item, inner)
            from_test(level, 0)

        whole = machine.evaluate(clause.iter, inner) if level else first
        iterate(here(machine, clause.iter, inner), whole, body).finish()

    from_clause(0)
    made.sources = (*(hop for _, hop in parts(fact)[:8]), first)
    is_deferred = cls is ITERATOR and not _is_read_at_once(scope.source.parents.get(node))
    if isinstance(node, ast.GeneratorExp) and is_deferred:  # it runs when it is read
        machine.journal.go_back(start)
        code = at.made(Function(node, inner, {}))  # type: ignore[arg-type]
        may_have_called(at, [code])
        return machine.unknown(node, scope, (first, code), is_learnable=False)
    if isinstance(node, ast.SetComp):
        return machine.unknown(node, scope, made.sources)
    if type(fact) is Items and not (node.generators[1:] or node.generators[0].ifs):
        fact.counted_by = (extent_of(first),)
    return made
