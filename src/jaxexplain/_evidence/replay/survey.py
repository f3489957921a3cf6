"""Replays a program until one replay fits its live stack, and tries changes out against that."""

from __future__ import annotations

import ast
import enum
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jaxexplain._evidence.replay import models  # noqa: F401
from jaxexplain._evidence.replay.calling import run_function
from jaxexplain._evidence.replay.facts import Array, is_known
from jaxexplain._evidence.replay.lifting import lift
from jaxexplain._evidence.replay.machine import Machine, Program, Stop
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._evidence.replay.stack import (
    Arrival,
    Course,
    Guide,
    Station,
    inputs_of,
    stations_on,
)
from jaxexplain._guard import contained
from jaxexplain._source.frames import Frame
from jaxexplain._source.rewrites import Rewrite, original_of
from jaxexplain._source.site import Site

MAX_SURVEYS = 3


class Verdict(enum.Enum):
    MENDS = "the failing operation goes through, and so does all that can be judged after it"
    BROADCASTS = "the same, but only because an operand is now broadcast"
    PARTLY = "it goes through, and something after it fails as it would have before"
    MOVES = "it goes through, and something after it fails that would not have"
    UNCLEAR = "too little is known"
    OBSCURES = "less is known of what the failing operation is given, so nothing could refuse it"
    FAILS = "it fails there still, or earlier"


@dataclass
class Run:
    machine: Machine
    arrival: Arrival | None


class Replay:
    def __init__(self, user_frames: Sequence[Frame], deadline: float) -> None:
        self.stations: list[Station] = stations_on(user_frames)
        self.program = Program()
        self.deadline = deadline
        self.course: Course | None = None
        self._apart: dict[Any, Scope] = {}
        self.run = self._survey() if self.stations else None
        """The replay that ends at the failure."""

    @property
    def arrival(self) -> Arrival | None:
        return self.run.arrival if self.run else None

    @property
    def is_late(self) -> bool:
        return time.thread_time() > self.deadline

    def close(self) -> None:
        self.program.close()
        for station in self.stations:
            station.locals.clear()
        if self.course:
            self.course.corrections.clear()
        vars(self).clear()

    def _play(self, guide: Guide, changes: Rewrite | None = None) -> Machine:
        machine = Machine(self.program, guide, changes or {})
        with contained():
            guide.run(machine)
        return machine

    def _survey(self) -> Run | None:
        for _ in range(MAX_SURVEYS):
            guide, known = Guide(self.stations, self.deadline), len(self.program.learned)
            machine = self._play(guide)
            if not guide.arrivals:
                return Run(machine, None)
            best = min(guide.arrivals, key=lambda a: a.distance - (a.refusal is not None))
            for arrival in best.lineage:
                self.program.learned |= arrival.learned
            if len(self.program.learned) == known or self.is_late:
                break
        self.course = Course(tuple(arrival.ordinal for arrival in best.lineage))
        self.course.is_exact = best.distance < 1
        if best.refusal and not best.distance and not any(each.learned for each in best.lineage):
            return Run(machine, best)  # the survey stopped there, with nothing to put right
        guide = Guide(self.stations, self.deadline, self.course)
        aimed = self._play(guide)
        return Run(aimed, guide.arrivals[0]) if guide.arrivals else Run(machine, None)

    @cached_property
    def whole(self) -> Machine | None:
        """A replay that goes on past the failure, to the end of the program."""
        if self.course is None or self.is_late:
            return None
        return self._play(Guide(self.stations, self.deadline, self.course, goes_on=True))

    def apart(self, function: Site) -> Scope:
        """A function that no replay has entered, run by itself on unknown arguments."""
        if function.node not in self._apart:
            machine = Machine(self.program, Guide(self.stations, self.deadline), {})
            if self.run:
                machine.modules = dict(self.run.machine.modules)
            source, namespace = function.source, function.namespace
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
            with contained():
                run_function(machine, scope)
        return self._apart[function.node]

    @property
    def reproduces(self) -> bool:
        """Whether the replay is refused where the program was."""
        return bool(self.arrival and self.arrival.refusal)

    @cached_property
    def _baseline(self) -> tuple[set[Any], set[Any]]:
        """Where the replay is wrongly refused before the failure, and where it is after it."""
        refusals = self.whole.guide.refusals if self.whole else []
        failing = self.stations[-1].node
        before = {node for node, arrivals in refusals if not arrivals and node is not failing}
        return before, {node for node, arrivals in refusals if arrivals} - before - {failing}

    def has_run(self, node: Any) -> bool:
        """Whether a part of it is evaluated outside a class body, so that a change would tell."""
        scopes = [scope for scope in self.whole.scopes if scope.cls is None] if self.whole else []
        return any(part in scope.seen for part in ast.walk(node) for scope in scopes)

    def trial(self, rewrite: Rewrite) -> Verdict:
        """What the program would do with this change, as far as shapes and types tell."""
        if self.course is None or self.whole is None:
            return Verdict.UNCLEAR
        mistaken, later = self._baseline
        failing = self.stations[-1].node
        guide = Guide(self.stations, self.deadline, self.course, goes_on=True)
        verdict = Verdict.MENDS

        def on_refusal(node: Any) -> None:
            nonlocal verdict
            node = original_of(node)
            if node in later and guide.arrivals:
                verdict = Verdict.PARTLY
            elif not (guide.arrivals or self.has_run(node)):  # in code that it never got to
                verdict = Verdict.UNCLEAR
                raise Stop
            elif node not in mistaken:
                verdict = Verdict.MOVES if guide.arrivals and node is not failing else Verdict.FAILS
                raise Stop

        guide.on_refusal = on_refusal
        machine = self._play(guide, rewrite)
        arrival = guide.arrivals[0] if guide.arrivals else None
        is_clear = (arrival.vague if arrival else machine.vague) <= self.whole.vague
        is_clear |= arrival is not None and type(getattr(arrival.result, "fact", None)) is Array
        is_judged = self.reproduces and not machine.is_hurried and is_clear
        shapes = _shapes_at(arrival) if arrival else []
        is_obscured = (
            arrival and self.arrival and _unknowns_at(arrival) > _unknowns_at(self.arrival)
        )
        machine.close()
        if verdict is Verdict.UNCLEAR:
            return verdict
        if verdict is Verdict.FAILS:
            return verdict if self.course.is_exact or arrival is None else Verdict.UNCLEAR
        if is_obscured and verdict is not Verdict.MOVES:
            return Verdict.OBSCURES
        if verdict is Verdict.MOVES or not is_judged or any(0 in shape for shape in shapes):
            return verdict if verdict is Verdict.MOVES else Verdict.UNCLEAR
        return (
            Verdict.BROADCASTS
            if verdict is Verdict.MENDS and self._is_stretched(shapes)
            else verdict
        )

    def _is_stretched(self, shapes: list[tuple[int, ...]]) -> bool:
        """Whether sizes that disagreed have become a scalar or a 1, which fits anything."""
        if not (self.arrival and self.arrival.refusal and self.arrival.refusal.sizes):
            return False
        pairs = zip(_shapes_at(self.arrival), shapes, strict=False)
        return any((old and not new) or new.count(1) > old.count(1) for old, new in pairs)


def _shapes_at(arrival: Arrival) -> list[tuple[int, ...]]:
    return [hop.fact.type.shape for hop in inputs_of(arrival.scope) if type(hop.fact) is Array]


def _unknowns_at(arrival: Arrival) -> int:
    return sum(not is_known(hop.fact) for hop in inputs_of(arrival.scope))
