"""Calls in a replay: into the user's functions, to a model, or to JAX."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._replay.escaping import may_have_called, may_have_changed
from jaxexplain._replay.facts import (
    CONSTANTS,
    ITERATOR,
    Array,
    Entries,
    Fact,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    NotKnown,
    Refusal,
    Unknown,
    class_of,
    parts,
)
from jaxexplain._replay.instances import call_instance, construct
from jaxexplain._replay.invocation import ADAPTERS, Invocation, Model, here, model_for
from jaxexplain._replay.joining import Joiner
from jaxexplain._replay.libraries import call_pure, is_read_only
from jaxexplain._replay.scope import Scope
from jaxexplain._source.effects import REFLECTIVE, TAKING
from jaxexplain._values.objects import attribute, is_a

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

MAX_DEPTH = 28
MAX_RECURSION = 3


def call_any(call: Invocation) -> Hop:
    run = _model_of(call)
    try:
        if run is None:
            raise NotKnown
        result = run(call)
    except NotKnown:
        return not_followed(call)
    if type(result) is not Hop:
        return call.made(result, *call.given, call.callee)
    if result.node is call.node and result.scope is call.scope:
        return result
    return call.made(result.fact, result, call.callee, how=How.RETURNED)


def _model_of(call: Invocation) -> Model | None:
    callee = call.callee.fact
    if type(callee) is Function:
        return lambda _: _call_function(call, callee)
    if type(callee) is Native:
        return callee.run if not call.is_open or callee.held else None
    if type(callee) is Instance:
        return call_instance
    if type(callee) in CONSTANTS or type(callee) in (Array, Items, Entries):
        raise Refusal(call.callee)
    if type(callee) is Unknown or call.is_open:
        return None
    module = attribute(callee, "__module__")
    package = module.partition(".")[0] if type(module) is str else None
    own = (each.unlisted(callee) for each in ADAPTERS if each.package == package)
    found = model_for(callee) or next(filter(None, own), None)
    return found or (call_pure if is_pure(callee) else construct if is_a(callee, type) else None)


def not_followed(call: Invocation) -> Hop:
    """The result is unknown, and so is all that the callee may have changed."""
    node, given = call.node, call.given
    function = node.func if isinstance(node, ast.Call) else None
    name = getattr(function, "attr", None) or getattr(function, "id", "")
    call.machine.skips += type(call.callee.fact) is Function
    may_have_called(call, [call.callee, *given], node if name in REFLECTIVE else None)
    # A call whose result is dropped is made for its effect.
    is_dropped = node is not None and type(call.scope.source.parents.get(node)) is ast.Expr
    if name in TAKING:
        may_have_changed(call, given[:1])
    elif is_dropped and not is_read_only(call.callee.fact, name):
        may_have_changed(call, given)
    may_have_changed(call, [hop for hop in given if class_of(hop.fact) is ITERATOR])
    return call.unknown()


def _call_function(call: Invocation, function: Function) -> Hop:
    machine, outer = call.machine, function.scope
    is_live = machine.follower.expects(function.node, call.scope)
    if not is_live and (machine.is_hurried or _is_too_deep(call, function)):
        raise NotKnown
    start = machine.journal.now
    scope = machine.open(outer.source, function.node, outer.namespace, outer)
    scope.caller, scope.call = call.scope, call.node
    _bind(call, function, scope)
    machine.follower.enter(scope, call.scope)
    result = run_function(machine, scope)
    is_async = isinstance(function.node, ast.AsyncFunctionDef)
    # A generator does its work when it is read, so what it changes has not been changed yet.
    if is_async or (scope.yields is not None and machine.journal.since(start)):
        machine.journal.go_back(start)
        raise NotKnown
    return call.made(result.fact, result, call.callee, how=How.RETURNED, label=scope)


def _is_too_deep(call: Invocation, function: Function) -> bool:
    scope: Scope | None = call.scope
    count = 0
    while scope:
        count += scope.node is function.node
        scope = scope.caller
    return count >= MAX_RECURSION or call.machine.depth >= MAX_DEPTH


def _bind(call: Invocation, function: Function, scope: Scope) -> None:
    declared = function.node.args
    positional = [*declared.posonlyargs, *declared.args]
    given = dict(zip(positional, call.args, strict=False))
    extra, more = call.args[len(positional) :], dict(call.kwargs)
    if extra and not declared.vararg:
        raise Refusal(call.callee, *extra)
    unknown = call.unknown(is_learnable=False) if call.is_open else None
    for parameter in (*positional, *declared.kwonlyargs):
        hop = given.get(parameter) or more.pop(parameter.arg, None)
        is_default = hop is None and unknown is None
        hop = function.defaults.get(parameter.arg) if is_default else hop or unknown
        if hop is None:
            raise Refusal(call.callee, *call.given)
        passed = Hop(hop.fact, How.PASSED, parameter, scope, (hop,), is_default)
        scope.variables[parameter.arg] = scope.seen[parameter] = passed
    if more and not declared.kwarg:
        raise Refusal(call.callee, *more.values())
    spread: list[tuple[ast.arg | None, Fact]] = [
        (declared.vararg, Items(tuple, extra, unknown)),
        (declared.kwarg, Entries(dict(more.items()), call.is_open)),
    ]
    for name, fact in spread:
        if name:
            sources = tuple(hop for _, hop in parts(fact))
            scope.variables[name.arg] = Hop(fact, How.WRITTEN, name, scope, sources)


def run_function(machine: Machine, scope: Scope) -> Hop:
    node, doubt, at = scope.node, machine.doubt, here(machine, None, scope)
    assert isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef)
    machine.depth += 1
    try:
        if isinstance(node, ast.Lambda):
            scope.results.append(machine.evaluate(node.body, scope))
        else:
            if scope.source.is_generator(node):
                scope.yields = Items(ITERATOR, [], repeats=True)
                machine.doubt += 1  # it may not be read to its end
            if not machine.execute(node.body, scope):
                scope.results.append(Hop(None, How.FELL, node.body[-1], scope))
                scope.exits.append((ast.Return, machine.journal.now))
        machine.follower.leave(machine, scope)
    finally:
        machine.depth, machine.doubt = machine.depth - 1, doubt
    moments = [moment for _, moment in scope.exits]
    if moments[1:] or (moments and moments[0].changes < len(machine.journal.changes)):
        Joiner(at).moments(moments)
    if scope.yields is not None and (scope.results or scope.yields.count is None):
        return Hop(scope.yields, How.WRITTEN, None, scope, (*scope.yields.items[:2],))
    return Joiner(at).hops(scope.results) if scope.results else at.unknown(is_learnable=False)


def one_of(at: Invocation, paths: Sequence[Callable[[], object]]) -> bool:
    """Take each path from the same start, and join their ends. Whether all leave their block."""
    machine, journal, exits = at.machine, at.machine.journal, len(at.scope.exits)
    start, doubt, ends = journal.now, machine.doubt, []
    try:
        for path in paths:
            machine.doubt = doubt + 1
            journal.go_back(start)
            ends += [] if path() else [journal.now]
    finally:
        machine.doubt = doubt + (len(at.scope.exits) > exits)
    if ends:
        Joiner(at).moments(ends)
    return not ends
