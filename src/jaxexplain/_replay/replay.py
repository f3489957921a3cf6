"""Replays a program until one replay fits its live stack, and tries changes out against that."""

from __future__ import annotations

import ast
import enum
from collections.abc import Mapping, Sequence
from functools import cached_property

from jaxexplain import _budget
from jaxexplain._guard import contained
from jaxexplain._replay import models  # noqa: F401
from jaxexplain._replay.calling import run_function
from jaxexplain._replay.facts import Array, is_known
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.machine import Machine, Program, Stop
from jaxexplain._replay.scope import Scope
from jaxexplain._replay.stack import Hit, StackFollower, Target, inputs_of, live_frames
from jaxexplain._source.frames import Frame
from jaxexplain._source.rewrites import Rewrite, original_of
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_tracer

MAX_ATTEMPTS = 3


class Verdict(enum.Enum):
    MENDS = "the failing operation goes through, and so does all that can be judged after it"
    BROADCASTS = "the same, but only because an operand is now broadcast"
    PARTLY = "it goes through, and something after it fails as it would have before"
    MOVES = "it goes through, and something after it fails that would not have"
    UNCLEAR = "too little is known"
    FAILS = "it fails there still, or earlier"


class Replay:
    def __init__(self, user_frames: Sequence[Frame]) -> None:
        self.frames = live_frames(user_frames)
        self.program = Program()
        self.target: Target | None = None
        self.machine: Machine | None = None  # the replay that ends at the failure
        self.hit: Hit | None = None  # and where it does, if it got there
        self._apart: dict[ast.AST, Scope] = {}
        if self.frames:
            self._find_the_failure()

    @property
    def is_late(self) -> bool:
        return _budget.is_spent(_budget.FOR_REPLAYS)

    @property
    def reproduces(self) -> bool:
        """Whether the replay is refused where the program was."""
        return bool(self.hit and self.hit.refusal)

    def close(self) -> None:
        self.program.close()
        for frame in self.frames:
            frame.locals.clear()
        if self.target:
            self.target.corrections.clear()
        vars(self).clear()

    def _play(self, follower: StackFollower, changes: Rewrite | None = None) -> Machine:
        machine = Machine(self.program, follower, changes or {})
        with contained():
            follower.run(machine)
        return machine

    def _find_the_failure(self) -> None:
        for _ in range(MAX_ATTEMPTS):
            follower = StackFollower(self.frames)
            self.machine = self._play(follower)
            if not follower.hits:
                return
            best = min(follower.hits, key=lambda hit: hit.distance - (hit.refusal is not None))
            if not self._learn(best, self.machine) or self.is_late:
                break
        self.target = Target(tuple(hit.ordinal for hit in best.lineage), best.distance < 1)
        if best.refusal and not best.distance and not any(h.is_corrected for h in best.lineage):
            self.hit = best  # that replay stopped there, with nothing to put right
            return
        follower = StackFollower(self.frames, self.target)
        aimed = self._play(follower)
        if follower.hits:
            self.machine, self.hit = aimed, follower.hits[0]

    def _learn(self, best: Hit, machine: Machine) -> bool:
        """Take live objects for unknown values, where each is sure to be that very value."""
        learned, known = self.program.learned, len(self.program.learned)
        for hit in best.lineage:
            for token, live in hit.learned.items():
                # Under a trace, the same kinds of input give the same kind of result.
                is_only = machine.unknowns[token] == 1 or is_tracer(live)
                learned |= {token: live} if is_only and token not in machine.untrusted else {}
        return len(learned) > known

    @cached_property
    def whole(self) -> Machine | None:
        """A replay that goes on past the failure, to the end of the program."""
        if self.target is None or self.is_late:
            return None
        return self._play(StackFollower(self.frames, self.target, goes_on=True))

    def apart(self, function: Site, given: Mapping[str, object]) -> Scope:
        """A function that no replay has entered, run by itself on the arguments given."""
        if function.node not in self._apart:
            machine = Machine(self.program, StackFollower(self.frames), {})
            machine.modules = dict(self.machine.modules) if self.machine else {}
            source, namespace, start = function.source, function.namespace, machine.journal.now
            outer = machine.open(
                source, None, namespace, machine.open(source, source.tree, namespace)
            )
            outer.variables = {
                k: lift(machine, v, None, outer) for k, v in function.closure.items()
            }
            scope = self._apart[function.node] = machine.open(
                source, function.node, namespace, outer
            )
            machine.forget(function.node.args, scope)
            for name in scope.variables.keys() & given.keys():
                scope.variables[name] = lift(machine, given[name], None, scope)
            with contained():
                run_function(machine, scope)
            machine.journal.go_back(start)  # the modules are another replay's
        return self._apart[function.node]

    @cached_property
    def _baseline(self) -> tuple[set[ast.AST], set[ast.AST]]:
        """Where the replay is wrongly refused before the failure, and where it is after it."""
        refusals = self.whole.follower.refusals if self.whole else []
        failing = self.frames[-1].node
        before = {each.node for each in refusals if not each.hits and each.node is not failing}
        return before, {each.node for each in refusals if each.hits} - before - {failing}

    def has_run(self, node: ast.AST) -> bool:
        """Whether a part of it is evaluated outside a class body, so that a change would tell."""
        scopes = [scope for scope in self.whole.scopes if scope.cls is None] if self.whole else []
        return any(part in scope.seen for part in ast.walk(node) for scope in scopes)

    def trial(self, rewrite: Rewrite) -> Verdict:
        """What the program would do with this change, as far as shapes and types tell."""
        if self.target is None or self.whole is None or self.hit is None:
            return Verdict.UNCLEAR
        mistaken, later = self._baseline
        failing = self.frames[-1].node
        follower = StackFollower(self.frames, self.target, goes_on=True)
        verdict = Verdict.MENDS

        def on_refusal(node: ast.AST) -> None:
            nonlocal verdict
            node = original_of(node)
            if node in later and follower.hits:
                verdict = Verdict.PARTLY
            elif not (follower.hits or self.has_run(node)):  # in code that it never got to
                verdict = Verdict.UNCLEAR
                raise Stop
            elif node not in mistaken:
                verdict = Verdict.MOVES if follower.hits and node is not failing else Verdict.FAILS
                raise Stop

        follower.on_refusal = on_refusal
        machine = self._play(follower, rewrite)
        hit = follower.hits[0] if follower.hits else None
        is_clear = (hit.vague if hit else machine.vague) <= self.whole.vague
        is_clear &= self.reproduces and not machine.is_hurried
        is_clear &= hit is None or _unknowns_at(hit) <= _unknowns_at(self.hit)
        shapes = _shapes_at(hit) if hit else []
        machine.close()
        if verdict is Verdict.FAILS:
            return verdict if self.target.is_exact or hit is None else Verdict.UNCLEAR
        if verdict in (Verdict.MOVES, Verdict.UNCLEAR):
            return verdict
        if not is_clear or any(0 in shape for shape in shapes):
            return Verdict.UNCLEAR
        is_stretched = verdict is Verdict.MENDS and _is_stretched(_shapes_at(self.hit), shapes)
        return Verdict.BROADCASTS if is_stretched else verdict


def _is_stretched(before: list[tuple[int, ...]], after: list[tuple[int, ...]]) -> bool:
    """Whether one of several operands has become a scalar or got a 1, which fits anything."""
    if len(before) < 2 or sorted(before) == sorted(after):
        return False
    pairs = zip(before, after, strict=False)
    return any((old and not new) or new.count(1) > old.count(1) for old, new in pairs)


def _shapes_at(hit: Hit) -> list[tuple[int, ...]]:
    return [hop.fact.type.shape for hop in inputs_of(hit.scope) if type(hop.fact) is Array]


def _unknowns_at(hit: Hit) -> int:
    return sum(not is_known(hop.fact) for hop in inputs_of(hit.scope))
