"""The state of one replay, and the three things that it does: evaluate, execute and call."""

from __future__ import annotations

import ast
import contextlib
import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jaxexplain._evidence.replay.calling import call_any
from jaxexplain._evidence.replay.expressions import EXPRESSIONS
from jaxexplain._evidence.replay.facts import Hop, How, Items, Refusal, Unknown, signature
from jaxexplain._evidence.replay.invocation import Invocation
from jaxexplain._evidence.replay.lifting import lift
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._evidence.replay.statements import STATEMENTS, Signal
from jaxexplain._jax.operations.table import NotKnown
from jaxexplain._source.cells import cell_filenames
from jaxexplain._source.rewrites import original_of
from jaxexplain._source.source import Source

if TYPE_CHECKING:
    from jaxexplain._evidence.replay.stack import Guide

MAX_STEPS = 30_000


class Stop(Exception):
    """The replay has found out what it was run for."""


@dataclass
class Program:
    """What all the replays of one error share."""

    learned: dict[Hashable, Any] = field(default_factory=dict)  # a token, and its live object
    stale: set[tuple[Any, str]] = field(default_factory=set)  # globals that were since changed
    sources: dict[str, Source | None] = field(default_factory=dict)
    definitions: dict[type, Any] = field(default_factory=dict)
    machines: list[Machine] = field(default_factory=list)
    holders: list[Hop] = field(default_factory=list)  # the hops that hold a live object
    results: dict[Hashable, Any] = field(default_factory=dict)  # of operations, in trials
    fixed: dict[tuple[int, str], Any] = field(default_factory=dict)  # what libraries' modules hold
    lessons: list[dict[Hashable, Any]] = field(default_factory=list)  # what each arrival learned
    steps: int = 0

    def source(self, filename: str) -> Source | None:
        if filename not in self.sources:
            self.sources[filename] = Source.of(filename)
        return self.sources[filename]

    @cached_property
    def cells(self) -> list[Source]:
        """Those of the notebook, latest first."""
        return [*filter(None, map(self.source, cell_filenames()))]

    def close(self) -> None:
        """Let go of the live objects. The graph has cycles, and would keep them until collected."""
        for machine in self.machines:
            machine.close()
        for learned in (self.learned, *self.lessons):
            learned.clear()
        for hop in self.holders:
            hop.label = hop.fact = None
        vars(self).clear()


class Machine:
    def __init__(self, program: Program, guide: Guide, changes: Mapping[Any, Any]) -> None:
        self.program = program
        self.guide = guide
        self.changes = changes  # nodes, and those to take in their place
        self.scopes: list[Scope] = []
        self.modules: dict[Any, Scope] = {}  # by the id of their globals, or a cell by its source
        self.classes: dict[type, Scope | None] = {}
        self.lifted: dict[int, tuple[Any, Any]] = {}  # the id of a live object: its fact, itself
        self.checked: set[tuple[Source, str]] = set()  # the globals held against the live ones
        self.vague: set[Any] = set()  # the nodes at which something was not known
        self.appended: list[Items] = []
        self.context: dict[str, Any] = {}  # what a library has in force, such as its plates
        self.is_staging = False  # whether JAX's operations give tracers, as under jit
        self.doubt = 0  # how many branches deep it is that may not have been taken
        self.depth = 0
        self.steps = 0
        self.last_step = math.inf
        program.machines.append(self)

    def close(self) -> None:
        if vars(self):
            for scope in self.scopes:
                scope.close()
            vars(self.guide).clear()
            vars(self).clear()

    @property
    def is_hurried(self) -> bool:
        """Whether it has to skip all that is not on the way to the failure."""
        return self.steps > MAX_STEPS or self.guide.is_late()

    def open(
        self, source: Source, node: Any, namespace: Mapping[str, Any], outer: Scope | None = None
    ) -> Scope:
        scope = Scope(source, node, namespace, outer)
        self.scopes.append(scope)
        return scope

    def evaluate(self, node: Any, scope: Scope) -> Hop:
        self.steps += 1
        hop: Hop
        if node is scope.live_node:
            hop = self.guide.arrive(self, scope, lambda: self._evaluate(node, scope))
        else:
            hop = self._evaluate(node, scope)
        scope.seen[node] = hop
        hop.is_value_of_node |= hop.node is node
        return hop

    def _evaluate(self, node: Any, scope: Scope) -> Hop:
        taken = self.changes.get(node, node) if self.changes else node
        try:
            if run := EXPRESSIONS.get(type(taken)):
                return run(self, taken, scope)
        except Refusal as refusal:
            return self.refused(refusal, node, scope)
        except NotKnown:
            pass
        children = (scope.seen.get(child) for child in ast.iter_child_nodes(taken))
        return self.unknown(node, scope, tuple(filter(None, children)))

    def execute(self, body: list[Any], scope: Scope) -> Signal | None:
        for node in body:
            self.steps += 1
            if self.steps > self.last_step:
                raise Stop
            if self.is_hurried and not self.guide.leads_through(scope, node):
                self.forget(node, scope)
            elif signal := self.at(node, scope, self._execute):
                return signal  # type: ignore[no-any-return]
        return None

    def _execute(self, node: Any, scope: Scope) -> Signal | None:
        taken = self.changes.get(node, node)
        if run := STATEMENTS.get(type(taken)):
            return run(self, taken, scope)
        self.forget(taken, scope)
        return None

    def at(self, node: Any, scope: Scope, run: Callable[[Any, Scope], Any]) -> Any:
        """Do what a statement or a target says. The live frame may be in the midst of it."""

        def guarded() -> Any:
            try:
                return run(node, scope)
            except Refusal as refusal:
                self.refused(refusal, node, scope)
            except NotKnown:
                pass
            self.forget(node, scope)
            return None

        return self.guide.arrive(self, scope, guarded) if node is scope.live_node else guarded()

    def call(self, call: Invocation) -> Hop:
        return call_any(call)

    def forget(self, node: Any, scope: Scope) -> None:
        """Nothing is known any more of the names that a node binds."""
        for name, target in scope.source.names_bound_in(node).items():
            scope.variables[name] = self.unknown(target, scope, ())

    def refused(self, refusal: Refusal, node: Any, scope: Scope) -> Hop:
        refusal.__traceback__ = refusal.__context__ = None  # they lead to the user's frames
        self.guide.refused(self, refusal, node, scope)
        return self.unknown(node, scope, refusal.hops, "refused")

    def unknown(self, node: Any, scope: Scope, sources: tuple[Hop, ...], label: Any = None) -> Hop:
        """What cannot be worked out, unless an earlier replay has seen it alive."""
        token = hash((node, label, *(signature(source.fact) for source in sources)))
        if token in self.program.learned:
            return lift(self, self.program.learned[token], node, scope, sources)
        self.vague.add(original_of(node))
        return Hop(Unknown(token), How.COMPUTED, node, scope, sources)

    @contextlib.contextmanager
    def within(self, name: str, value: Any) -> Iterator[None]:
        outer = self.context.get(name)
        self.context[name] = value
        try:
            yield
        finally:
            self.context[name] = outer
