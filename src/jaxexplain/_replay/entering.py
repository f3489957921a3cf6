"""The way into a live function that was called by code which the replay cannot read."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.comparing import compare
from jaxexplain._replay.facts import (
    CONSTANTS,
    Function,
    Hop,
    How,
    Native,
    Unknown,
    class_of,
    holder,
    is_known,
    parts,
)
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.scope import Scope

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine
    from jaxexplain._replay.stack import LiveFrame

MAX_OFFERED = 120
Way = tuple[object, ...]  # to a part of one of the inputs
Links = dict[tuple[int, str], Way | None]  # by the index of a frame, and a parameter


def entry_into(
    machine: Machine,
    frame: LiveFrame,
    inputs: tuple[Hop, ...],
    links: Links,
    index: int,
) -> Scope:
    """A scope for the frame's function. Each parameter is tied to the input that fits it alone.

    `links` remembers those ties, for the replays of a changed program.
    """
    offered = _offered(inputs)
    source, namespace, definition = frame.source, frame.frame.globals, frame.definition
    reached = [
        fact
        for hop in offered.values()
        for fact in (hop.fact, *(hop.fact.holds if type(hop.fact) is Unknown else ()))
    ]
    made = sorted((fact for fact in reached if type(fact) is Function), key=lambda f: -f.scope.born)
    made += defined if len(defined := machine.defined.get(definition, [])) == 1 else []
    outer = next((each.scope for each in made if each.node is definition), None)
    if outer is None:
        outer = machine.open(source, None, namespace, machine.open(source, source.tree, namespace))
        for name in frame.frame.code.co_freevars:
            live = frame.locals.get(name, UNKNOWN)
            outer.variables[name] = lift(machine, live, None, outer)
    scope = machine.open(source, definition, namespace, outer)
    for name, nodes in source.bindings(definition).items():
        if not isinstance(parameter := nodes[0], ast.arg):
            continue
        is_rebound = any(_comes_before(node, frame) for node in nodes[1:])
        live = UNKNOWN if is_rebound else frame.locals.get(name, UNKNOWN)
        if (index, name) not in links:
            links[index, name] = _link(name, live, offered)
        if given := offered.get(links[index, name] or ()):
            hop = Hop(given.fact, How.PASSED, parameter, scope, (given,))
        elif live is UNKNOWN:
            hop = machine.unknown(parameter, scope, inputs, is_learnable=False)
        else:
            hop = lift(machine, live, parameter, scope, inputs)
        scope.variables[name] = scope.seen[parameter] = hop
    return scope


def _comes_before(store: ast.AST, frame: LiveFrame) -> bool:
    is_looped = any(isinstance(node, ast.For | ast.While) for node in frame.route)
    statement = next(a for a in frame.source.ancestors(store) if isinstance(a, ast.stmt))
    return is_looped or (
        statement.lineno <= getattr(frame.node, "lineno", 0) and statement not in frame.route
    )


def _offered(inputs: tuple[Hop, ...]) -> dict[Way, Hop]:
    """The inputs and what is in them, nearest first, each under the way to it."""
    pending: list[tuple[Way, Hop]] = [((i,), hop) for i, hop in enumerate(inputs)]
    for path, hop in pending:
        if len(pending) > MAX_OFFERED:
            break
        if type(hop.fact) is Native:
            inside: list[tuple[object, Hop]] = [*enumerate(hop.fact.held)]
        elif is_known(hop.fact):
            inside = [*parts(hop.fact)]
        else:  # a library's object, made of these
            inside = [*enumerate(hop.birth.sources)]
        pending += [((*path, key), part) for key, part in inside]
    return dict(pending)


def _link(name: str, live: object, offered: dict[Way, Hop]) -> Way | None:
    fitting: dict[Hop, Way] = {}
    for path, hop in offered.items():
        if not is_known(hop.fact) or callable(hop.fact) or type(hop.fact) in (Function, Native):
            continue
        if live is UNKNOWN:
            fits = _is_called(hop, name)
        else:
            is_same_class = holder(hop.fact) is None or class_of(hop.fact) is type(live)
            is_telling = type(hop.fact) not in CONSTANTS or len(path) == 1
            fits = is_same_class and is_telling and not compare(hop, live).wrong
        if fits:
            fitting.setdefault(hop.birth, path)
    nearest = min(map(len, fitting.values()), default=0)
    paths = [path for path in fitting.values() if len(path) == nearest]
    if len(paths) > 1:
        paths = [path for path in paths if _is_called(offered[path], name)]
    return paths[0] if len(paths) == 1 else None


def _is_called(hop: Hop, name: str) -> bool:
    parent = hop.scope.source.parents.get(hop.node) if hop.node else None
    return name in (getattr(hop.node, "id", ""), getattr(parent, "arg", ""))
