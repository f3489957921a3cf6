"""The state of one replay, and the three things that it does: evaluate, execute and call."""

from __future__ import annotations

import ast
import contextlib
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from jaxexplain import _budget
from jaxexplain._replay import branches, comprehensions, loops  # noqa: F401
from jaxexplain._replay.calling import call_any
from jaxexplain._replay.escaping import forgotten, may_have_called
from jaxexplain._replay.expressions import EXPRESSIONS
from jaxexplain._replay.facts import (
    Fact,
    Function,
    Holder,
    Hop,
    How,
    NotKnown,
    Refusal,
    Unknown,
    held_by,
    signature,
)
from jaxexplain._replay.instances import class_scope
from jaxexplain._replay.invocation import Invocation, here
from jaxexplain._replay.journal import Journal
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.names import holder_of, peek
from jaxexplain._replay.scope import Namespace, Scope
from jaxexplain._replay.statements import STATEMENTS
from jaxexplain._source.cells import cell_filenames
from jaxexplain._source.rewrites import Rewrite, original_of
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source

if TYPE_CHECKING:
    from jaxexplain._replay.stack import StackFollower

MAX_STEPS = 30_000  # of one replay, after which it skips what is not on the way to the failure
STEPS_TO_ASK = 150  # what a new question to JAX costs, in the time of one node


class Stop(Exception):
    """The replay has found out what it was run for."""


@dataclass
class Program:
    """What all the replays of one error share."""

    learned: dict[Hashable, object] = field(default_factory=dict)  # a token, and its live object
    stale: set[tuple[Source, str]] = field(default_factory=set)  # globals that were since changed
    sources: dict[str, Source | None] = field(default_factory=dict)
    definitions: dict[type, Site | None] = field(default_factory=dict)
    machines: list[Machine] = field(default_factory=list)
    holders: list[Hop] = field(default_factory=list)  # the hops that hold a live object
    fixed: dict[tuple[int, str], Fact] = field(default_factory=dict)  # what libraries export
    lessons: list[dict[Hashable, object]] = field(default_factory=list)  # what each hit learned
    asked: set[Hashable] = field(default_factory=set)

    def source(self, filename: str) -> Source | None:
        if filename not in self.sources:
            self.sources[filename] = Source.of(filename)
        return self.sources[filename]

    @cached_property
    def cells(self) -> list[Source]:
        """Those of the notebook, latest first."""
        return [*filter(None, map(self.source, cell_filenames()))]

    def pay_for(self, question: Hashable) -> None:
        """Whether or not the answer is cached, so that the report does not depend on that."""
        if question not in self.asked:
            self.asked.add(question)
            _budget.charge(STEPS_TO_ASK)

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
    def __init__(self, program: Program, follower: StackFollower, changes: Rewrite) -> None:
        self.program = program
        self.follower = follower
        self.changes = changes
        self.journal = Journal()
        self.scopes: list[Scope] = []
        self.modules: dict[int | Source, Scope] = {}  # by the id of their globals; a cell by source
        self.classes: dict[type, Scope | None] = {}
        self.lifted: dict[int, tuple[Fact, object]] = {}  # by the id of a live object
        self.defined: dict[ast.AST, list[Function]] = {}  # what each `def` or lambda has made
        self.traces: dict[Hashable, Hop] = {}  # what each jitted call gave, by its types
        self.checked: set[tuple[Source, str]] = set()  # the globals held against the live ones
        self.vague: set[ast.AST] = set()  # the nodes at which something was not known
        self.unknowns: Counter[Hashable] = Counter()  # how many values each token stands for
        self.untrusted: set[Hashable] = set()  # tokens of which a live object tells nothing
        self.context: dict[str, object] = {}  # what a library has in force, such as its plates
        self.is_staging = False  # whether JAX's operations give tracers, as under jit
        self.doubt = 0  # above 0 where the real program may not have come
        self.summaries = 0  # how many rounds it is in that each stand for many
        self.skips = 0  # how often it has left out rounds or code
        self.depth = 0
        self.steps = 0
        self.last_step = math.inf
        self._charged = 0
        self._limit = MAX_STEPS * _budget.factor()
        program.machines.append(self)

    def close(self) -> None:
        if vars(self):
            for scope in self.scopes:
                scope.close()
            vars(self.follower).clear()
            vars(self).clear()

    @property
    def is_hurried(self) -> bool:
        """Whether it has to skip all that is not on the way to the failure."""
        _budget.charge(self.steps - self._charged)
        self._charged = self.steps
        return self.steps > self._limit or _budget.is_spent(_budget.FOR_REPLAYS)

    def open(
        self, source: Source, node: ast.AST | None, namespace: Namespace, outer: Scope | None = None
    ) -> Scope:
        scope = Scope(source, node, namespace, outer)
        self.scopes.append(scope)
        return scope

    def evaluate(self, node: ast.AST, scope: Scope) -> Hop:
        self.steps += 1
        if node is scope.live_node:
            hop = self.follower.reach(self, scope, lambda: self._evaluate(node, scope))
        else:
            hop = self._evaluate(node, scope)
        scope.seen[node] = hop
        hop.is_value_of_node |= hop.node is node
        return hop

    def _evaluate(self, node: ast.AST, scope: Scope) -> Hop:
        taken = self.changes.get(node, node) if self.changes else node
        try:
            if run := EXPRESSIONS.get(type(taken)):
                return run(self, taken, scope)
            may_have_called(here(self, node, scope), (), taken)
        except Refusal as refusal:
            return self.refused(refusal, node, scope)
        except NotKnown:
            pass
        children = (scope.seen.get(child) for child in ast.iter_child_nodes(taken))
        return self.unknown(node, scope, tuple(filter(None, children)))

    def execute(self, body: list[ast.stmt], scope: Scope) -> bool:
        """Whether the block is left before its end, on every path."""
        for node in body:
            self.steps += 1
            if self.steps > self.last_step:
                raise Stop
            if self.is_hurried and not self.follower.leads_through(scope, node):
                self.skip(node, scope)
            elif self.at(node, scope, self.run_statement):
                return True
        return False

    def run_statement(self, node: ast.AST, scope: Scope) -> bool | None:
        taken = self.changes.get(node, node)
        if run := STATEMENTS.get(type(taken)):
            return run(self, taken, scope)
        self.skip(taken, scope)
        return False

    def at(
        self, node: ast.AST, scope: Scope, run: Callable[[ast.AST, Scope], bool | None]
    ) -> bool | None:
        """Do what a statement or a target says. The live frame may be in the midst of it."""

        def guarded() -> bool | None:
            try:
                return run(node, scope)
            except Refusal as refusal:
                self.refused(refusal, node, scope)
            except NotKnown:
                pass
            self.skip(node, scope)
            return False

        return self.follower.reach(self, scope, guarded) if node is scope.live_node else guarded()

    def skip(self, node: ast.AST, scope: Scope) -> None:
        """All that a statement or a target may do becomes unknown."""
        self.skips += 1
        at = here(self, node, scope)
        may_have_called(at, (), node)
        self.forget(node, scope)
        for kind in scope.source.jumps_out_of(node):
            scope.results += [at.unknown(is_learnable=False)] * (kind is ast.Return)
            scope.exits.append((kind, self.journal.now))
        if scope.yields is not None:
            self.change(at, scope.yields, forgotten(at, scope.yields))

    def forget(self, node: ast.AST, scope: Scope) -> None:
        """Nothing is known any more of the names that a node binds."""
        for name, target in scope.source.names_bound_in(node).items():
            unknown = self.unknown(target, scope, (), is_learnable=False)
            self.journal.write((holder_of(self, name, scope), name), unknown)

    def change(
        self,
        at: Invocation,
        held: Holder,
        contents: Holder,
        attributes: set[str] | None = None,
        is_append: bool = False,
    ) -> None:
        """What may be the same object is forgotten: all of it, or these attributes."""
        contents.changed_at = at.made(None, at.callee)
        self.journal.write(held, contents, is_append)
        for twin in _twins_of(held) if held.twins else ():
            self.journal.write(twin, forgotten(at, twin, attributes))

    def call(self, call: Invocation) -> Hop:
        return call_any(call)

    def holder_of(self, name: str, scope: Scope) -> Scope:
        return holder_of(self, name, scope)

    def peek(self, name: str, scope: Scope) -> Hop | None:
        return peek(self, name, scope)

    def class_scope(self, cls: type) -> Scope | None:
        return class_scope(self, cls)

    def refused(self, refusal: Refusal, node: ast.AST, scope: Scope) -> Hop:
        refusal.__traceback__ = refusal.__context__ = None  # they lead to the user's frames
        self.follower.refused(self, refusal, node, scope)
        return self.unknown(node, scope, refusal.hops, "refused", is_learnable=False)

    def unknown(
        self,
        node: ast.AST | None,
        scope: Scope,
        sources: tuple[Hop, ...],
        label: Hashable = None,
        is_learnable: bool = True,
    ) -> Hop:
        """What cannot be worked out, unless an earlier replay has seen it alive."""
        token = hash((node, label, *(signature(source.fact) for source in sources)))
        if not is_learnable:
            self.untrusted.add(token)
        elif token in self.program.learned:
            return lift(self, self.program.learned[token], node, scope, sources)
        self.unknowns[token] += 1 + self.summaries
        self.vague.update([original_of(node)] if node else ())
        return Hop(Unknown(token, held_by(sources)), How.COMPUTED, node, scope, sources)

    @contextlib.contextmanager
    def within(self, name: str, value: object) -> Iterator[None]:
        outer = self.context.get(name)
        self.context[name] = value
        try:
            yield
        finally:
            self.context[name] = outer

    @contextlib.contextmanager
    def beforehand(self) -> Iterator[None]:
        """For code that really ran earlier, and is replayed when it is first needed."""
        outer = self.is_staging, self.context, self.doubt, self.summaries
        self.is_staging, self.context, self.doubt, self.summaries = False, {}, 0, 0
        try:
            with self.journal.beforehand():
                yield
        finally:
            self.is_staging, self.context, self.doubt, self.summaries = outer


def _twins_of(held: Holder) -> list[Holder]:
    """Those that it was joined from, and all that were joined from it or from those."""
    found = {held: None}
    for is_older in (True, False):
        pending = [*found]
        for each in pending:
            more = [t for t in each.twins if (t.born < each.born) == is_older and t not in found]
            found |= dict.fromkeys(more)
            pending += more
    return [*found][1:]
