"""Steers a replay along the live stack, and holds it against the locals of each frame there.

A line may be run many times, and only one of those failed. So a first replay notes every time that
it hits the failing line, with how far the variables on the way differ from the live ones. Later
replays aim for the best of these hits, and take from the live frames what they did not know.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from jaxexplain._replay.calling import run_function
from jaxexplain._replay.comparing import Keys, compare
from jaxexplain._replay.entering import Links, entry_into
from jaxexplain._replay.facts import Hop, Refusal, holder, part, with_part
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.machine import Machine, Stop
from jaxexplain._replay.scope import Scope
from jaxexplain._source.cells import is_top_level
from jaxexplain._source.frames import Frame
from jaxexplain._source.slicing import statements_for
from jaxexplain._source.source import COMPREHENSIONS, Source

MAX_FRAMES = 14
MAX_HITS = 40
HORIZON = 4_000  # steps past the failure, after which a replay that goes on ends
# What counts against a hit, where a variable that contradicts the live one counts 1.
FORCED = 0.5  # the way into a function had to be forced
JUMPED = 4  # the way through one had to be skipped
T = TypeVar("T")
Correction = tuple[str, Keys, object]  # a variable, a part of it, and the live object


class LiveFrame(NamedTuple):
    """A frame of the user's on the live stack, with the comprehensions that run in it."""

    frame: Frame
    source: Source
    definition: ast.AST
    node: ast.AST  # what it is running
    locals: dict[str, object]
    route: frozenset[ast.AST]  # that node, and all that are round it


def live_frames(user_frames: Sequence[Frame]) -> list[LiveFrame]:
    """From the innermost module or cell on. The frames are given innermost first."""
    found: list[LiveFrame] = []
    inner: list[Frame] = []
    for frame in user_frames[:MAX_FRAMES]:
        site = frame.site
        if site is None or not (frame.is_function or is_top_level(frame.code)):
            if found or inner or frame is user_frames[0]:
                break
            continue
        inner.append(frame)
        if isinstance(frame.scope, COMPREHENSIONS):
            continue
        running = inner[0].site or site
        route = frozenset([running.node, *site.source.ancestors(running.node)])
        if frame.scope is None or frame.scope not in route:
            break
        names = {name: value for each in inner[::-1] for name, value in each.locals.items()}
        found.append(LiveFrame(frame, site.source, frame.scope, running.node, names, route))
        inner = []
        if not frame.is_function:
            break
    return found[::-1]


@dataclass
class Activation:
    """A run of a function that may be the one in a live frame."""

    index: int  # of that frame
    outer: Hit | None
    penalty: float = 0
    hits: int = 0


@dataclass(eq=False)
class Hit:
    """One time that a scope got to the node which its live frame is running."""

    scope: Scope
    outer: Hit | None
    index: int
    ordinal: int  # among the hits under `outer`
    distance: float  # how far the variables of this and the outer scopes differ from the live ones
    learned: dict[Hashable, object] = field(default_factory=dict)
    inner: int = 0
    is_entered: bool = False
    is_corrected: bool = False  # whether a variable was unknown or wrong
    refusal: Refusal | None = None
    result: object = None
    vague: frozenset[ast.AST] = frozenset()  # the nodes at which something was not known so far

    @property
    def lineage(self) -> list[Hit]:
        return [*(self.outer.lineage if self.outer else ()), self]


@dataclass
class Target:
    """The hit to aim for, and what has to be put right on the way."""

    ordinals: tuple[int, ...]
    is_exact: bool  # whether nothing but unknown values had to be taken from a frame
    corrections: dict[int, list[Correction]] = field(default_factory=dict)
    links: Links = field(default_factory=dict)


class Refused(NamedTuple):
    node: ast.AST
    hits: int  # of the failing node, before it
    is_sure: bool  # whether the real program is sure to get there


class StackFollower:
    """With no target it notes every hit. It stops at the failure unless `goes_on`."""

    def __init__(
        self, frames: Sequence[LiveFrame], target: Target | None = None, goes_on: bool = False
    ) -> None:
        self.frames = frames
        self.target = target
        self.goes_on = goes_on
        self.hits: list[Hit] = []  # of the failing node
        self.refusals: list[Refused] = []
        self.on_refusal: Callable[[ast.AST], None] = lambda node: None
        self._top_hits = 0
        self._current: Hit | None = None

    def run(self, machine: Machine) -> None:
        first = self.frames[0]
        try:
            if not isinstance(first.definition, ast.Module):
                self._force(machine, None, ())
                return
            namespace = first.frame.globals
            scope = machine.open(first.source, first.definition, namespace)
            machine.modules[id(namespace)] = scope
            self._attach(scope, None)
            machine.execute(statements_for(first.source, first.node), scope)
            self.leave(machine, scope)
        except Stop:
            pass
        finally:
            machine.lifted.clear()

    def expects(self, definition: ast.AST, caller: Scope) -> bool:
        """Whether a call of this function, made now, may be the next frame of the live stack."""
        hit = self._current
        if hit is None or hit.index + 1 == len(self.frames):
            return False
        is_next = self.frames[hit.index + 1].definition is definition
        return is_next and caller.activation is hit.scope.activation

    def enter(self, scope: Scope, caller: Scope) -> None:
        if self._current and scope.node and self.expects(scope.node, caller):
            self._current.is_entered = True
            self._attach(scope, self._current)

    def pass_over(self, node: ast.AST | None, scope: Scope) -> None:
        """A call is known not to have led to the next frame this time."""
        if self._current and self._current.scope is scope and node is scope.live_node:
            self._current.is_entered = True

    def _attach(self, scope: Scope, outer: Hit | None, penalty: float = 0) -> None:
        index = outer.index + 1 if outer else 0
        scope.activation = Activation(index, outer, penalty)
        scope.live_node = self.frames[index].node

    def leads_through(self, scope: Scope, node: ast.AST) -> bool:
        return scope.activation is not None and node in self.frames[scope.activation.index].route

    def is_innermost(self, scope: Scope) -> bool:
        return scope.activation is not None and scope.activation.index + 1 == len(self.frames)

    def leave(self, machine: Machine, scope: Scope) -> None:
        """A scope has run to its end. If the replay missed the live line, it goes there now."""
        activation, node = scope.activation, scope.live_node
        if activation is None or node is None or activation.hits or self.hits:
            return
        activation.penalty += JUMPED
        results, exits, now = [*scope.results], [*scope.exits], machine.journal.now
        machine.doubt += 1
        if isinstance(node, ast.stmt):
            machine.execute([node], scope)
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            machine.at(node, scope, lambda *_: None)
        else:
            machine.evaluate(node, scope)
        machine.doubt -= 1
        scope.results, scope.exits = results, exits
        machine.journal.go_back(now)

    def reach(self, machine: Machine, scope: Scope, run: Callable[[], T]) -> T:
        """Run the node that a live frame is at."""
        activation = scope.activation
        if activation is None or len(self.hits) >= MAX_HITS:
            return run()
        activation.hits += 1
        if activation.outer:
            ordinal = activation.outer.inner = activation.outer.inner + 1
        else:
            ordinal = self._top_hits = self._top_hits + 1
        if self.target and self.target.ordinals[activation.index] != ordinal:
            return run()
        hit = self._check(machine, scope, activation, ordinal)
        previous, self._current = self._current, hit
        try:
            hit.result = result = run()
            if hit.index + 1 < len(self.frames) and not hit.is_entered:
                self._force(machine, hit, inputs_of(scope))
        finally:
            self._current = previous
        if hit.index + 1 == len(self.frames):
            self.hits.append(hit)
            hit.vague = frozenset(machine.vague if self.goes_on else ())
            is_certain = hit.refusal is not None and hit.distance < 1
            if (self.target or is_certain) and not self.goes_on:
                raise Stop
            if self.goes_on:
                machine.last_step = machine.steps + HORIZON
        return result

    def refused(self, machine: Machine, refusal: Refusal, node: ast.AST, scope: Scope) -> None:
        hit = self._current
        if hit and hit.scope is scope and node is scope.live_node:
            hit.refusal = refusal
        self.refusals.append(Refused(node, len(self.hits), not machine.doubt))
        if not (machine.doubt and isinstance(node, ast.Raise | ast.Assert)):
            self.on_refusal(node)

    def _check(self, machine: Machine, scope: Scope, activation: Activation, ordinal: int) -> Hit:
        index, outer, target = activation.index, activation.outer, self.target
        frame = self.frames[index]
        hit = Hit(
            scope, outer, index, ordinal, activation.penalty + (outer.distance if outer else 0)
        )
        machine.program.lessons.append(hit.learned)
        if target is None or index not in target.corrections:
            corrections: list[Correction] = []
            for name, owner in _variables(scope, frame):
                live = frame.locals[name]
                if name not in owner.variables:
                    hit.distance += _is_bound_in_loop(name, frame)
                    corrections += [(name, (), live)] * (owner.outer is not None)
                    continue
                found = compare(owner.variables[name], live)
                hit.distance += max((_weight_of(real) for _, real in found.wrong), default=0)
                hit.learned |= found.learned
                corrections += [(name, keys, real) for keys, real in found.wrong + found.unknown]
            hit.is_corrected = bool(corrections)
            if target:
                target.corrections[index] = corrections
        for name, keys, live in target.corrections[index] if target else ():
            _correct(machine, scope, name, keys, live)
        return hit

    def _force(self, machine: Machine, outer: Hit | None, inputs: tuple[Hop, ...]) -> None:
        """Enter the next frame's function, to which the replay has found no way of its own."""
        index = outer.index + 1 if outer else 0
        links, now = self.target.links if self.target else {}, machine.journal.now
        scope = entry_into(machine, self.frames[index], inputs, links, index)
        scope.caller, scope.call = (outer.scope, outer.scope.live_node) if outer else (None, None)
        self._attach(scope, outer, FORCED if outer else 0)
        run_function(machine, scope)
        machine.journal.go_back(now)  # the call has been accounted for


def _weight_of(contradiction: object) -> float:
    """Libraries make up names, and a text seldom tells one round from another."""
    return 0.1 if type(contradiction) is str else 1


def _variables(scope: Scope, frame: LiveFrame) -> list[tuple[str, Scope]]:
    """The frame's variables that hold data, each with the scope of the replay that has it."""
    found = []
    owner: Scope | None = scope
    while owner and owner.node is not None:
        for name, nodes in owner.source.bindings(owner.node).items():
            is_data = isinstance(nodes[-1], ast.Name | ast.arg)
            if is_data and name in frame.locals and name != "_":
                found.append((name, owner))
        is_function = owner.outer is not None and owner.outer.outer is not None
        owner = owner.outer if is_function or isinstance(owner.node, COMPREHENSIONS) else None
    return list(dict(found[::-1]).items())


def _is_bound_in_loop(name: str, frame: LiveFrame) -> bool:
    """If so, that the frame has it shows that the loop has been round before."""
    loops = (node for node in frame.route if isinstance(node, ast.For | ast.While))
    return any(name in frame.source.names_bound_in(loop) for loop in loops)


def _correct(machine: Machine, scope: Scope, name: str, keys: Keys, live: object) -> None:
    owner = machine.holder_of(name, scope)
    old, container = owner.variables.get(name), None
    for key in keys:
        container = holder(old.fact) if old else None
        old = part(container, key)
    found = compare(old, live) if old else None
    if (keys and old is None) or (found and not (found.wrong or found.unknown)):
        return
    # What contradicts the live value is no origin of it.
    if old and found and not found.wrong:
        new = lift(machine, live, old.node, old.scope, (old,))
    else:
        new = lift(machine, live, None, scope)
    if container:
        machine.journal.write(container, with_part(container, keys[-1], new))
    else:
        machine.journal.write((owner, name), new)


def inputs_of(scope: Scope) -> tuple[Hop, ...]:
    """The values that the live node has been given."""
    children = ast.iter_child_nodes(scope.live_node) if scope.live_node else ()
    nodes = (n.value if isinstance(n, ast.keyword | ast.Starred) else n for n in children)
    return tuple(scope.seen[node] for node in nodes if node in scope.seen)
