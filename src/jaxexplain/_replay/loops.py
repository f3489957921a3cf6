"""Python's loops in a replay. Of a long one the first rounds are run, and then one for the rest."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from jaxexplain._replay.containers import any_item, item_at, items_of
from jaxexplain._replay.escaping import forget, forget_variables, may_have_called
from jaxexplain._replay.facts import (
    Array,
    Extent,
    Fact,
    Hop,
    Instance,
    Items,
    Unknown,
    extent_of,
    holder,
    parts,
    stamp,
)
from jaxexplain._replay.instances import picked
from jaxexplain._replay.invocation import Invocation, here
from jaxexplain._replay.joining import Joiner
from jaxexplain._replay.journal import Moment
from jaxexplain._replay.scope import Scope
from jaxexplain._replay.statements import condition, executes
from jaxexplain._replay.targets import assign
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

MIN_ROUNDS = 2  # a value that a loop hands to itself is wrong only the second time
MAX_ROUNDS = 32
MAX_SUMMARIES = 4
MAX_RUNS = 3
CHEAP = 300  # steps


class Loop:
    """The rounds of one loop, and the moments at which it may have ended."""

    def __init__(self, at: Invocation) -> None:
        self.at, self.machine, self.scope = at, at.machine, at.scope
        self.rounds = 0
        self.ends: list[Moment] = []  # with no `break`
        self.breaks: list[Moment] = []
        self.goes_on = True  # whether any path gets to another round
        self.may_stop_early = False
        self._previous = self.machine.journal.now
        self._steps, self._indexes = self.machine.steps, self.scope.indexes
        self._doubt = self.machine.doubt

    @property
    def is_costly(self) -> bool:
        """Not so where the rounds differ, by picking layers or sizes from a list."""
        is_long = self.machine.steps - self._steps > CHEAP and self.scope.indexes == self._indexes
        return self.rounds >= MIN_ROUNDS and is_long

    @property
    def must_end(self) -> bool:
        return self.rounds >= MAX_ROUNDS or (self.rounds > 0 and self.machine.is_hurried)

    def may_end_here(self) -> None:
        self.ends.append(self.machine.journal.now)
        self.machine.doubt += 1

    def round(self, body: Callable[[], object]) -> None:
        """`body` answers whether it is left on every path."""
        journal, exits = self.machine.journal, self.scope.exits
        self.rounds, self._previous, earlier = self.rounds + 1, journal.now, len(exits)
        is_left = body()
        new, exits[earlier:] = exits[earlier:], [e for e in exits[earlier:] if e[0] is ast.Return]
        self.breaks += [moment for kind, moment in new if kind is ast.Break]
        self.may_stop_early |= any(kind is not ast.Continue for kind, _ in new)
        onward = [moment for kind, moment in new if kind is ast.Continue]
        self.goes_on = bool(onward) or not is_left
        if onward:
            Joiner(self.at).moments([*onward, *([] if is_left else [journal.now])])

    def summarise(self, body: Callable[[], object], left: int | None, by: Extent | None) -> None:
        """Run rounds that stand for all the rest, until one changes nothing that is known."""
        machine, journal, start = self.machine, self.machine.journal, self.machine.journal.now
        counts = {each: each.count for each in journal.since(self._previous) if type(each) is Items}
        machine.skips += 1
        machine.summaries += 1
        try:
            Joiner(self.at, is_loop=True).moments([self._previous, start])
            for _ in range(MAX_SUMMARIES):
                before, joiner = journal.now, Joiner(self.at, is_loop=True)
                self.round(body)
                if not self.goes_on:
                    return
                changes = [*journal.history(before)]
                joiner.moments([before, journal.now])
                if not joiner.has_lost:
                    break
            else:
                self._forget_since(start)
        finally:
            machine.summaries -= 1
        appends = Counter(each.location for each in changes if each.is_append)
        others = {each.location for each in changes if not each.is_append}
        for held, count in counts.items() if left and not self.may_stop_early else ():
            if count is not None and left and held in appends and held not in others and held.rest:
                total, counted_by = count + left * appends[held], (by,) if by else ()
                journal.write(held, Items(held.cls, held.items, held.rest, total, counted_by, True))

    def _forget_since(self, start: Moment) -> None:
        for location in self.machine.journal.since(start):
            if isinstance(location, tuple):
                forget_variables(self.at, location[0], [location[1]])
            else:
                forget(self.at, location)

    def finish(self, otherwise: Callable[[], bool] = lambda: False) -> bool:
        """Whether no path goes on after the loop."""
        machine = self.machine
        is_returned = any(kind is ast.Return for kind, _ in self.scope.exits)
        machine.doubt = machine.doubt if is_returned else self._doubt
        ends = [*[machine.journal.now] * self.goes_on, *self.ends]
        if self.ends:
            Joiner(self.at, is_loop=True).moments(ends)
        machine.doubt += bool(self.breaks)
        goes_on = bool(ends) and not otherwise()
        machine.doubt -= bool(self.breaks)
        if self.breaks:
            Joiner(self.at, is_loop=True).moments([*[machine.journal.now] * goes_on, *self.breaks])
        return not (goes_on or self.breaks)


def iterate(at: Invocation, whole: Hop, body: Callable[[Hop], object]) -> Loop:
    """Run `body` on the items. The caller finishes the loop."""
    held, source, loop = items_of(at, whole), holder(whole.fact), Loop(at)
    then = source and stamp(source)
    runs_code = type(whole.fact) is Unknown or (type(whole.fact) is Instance and not held.items)

    def run(item: Hop) -> object:
        may_have_called(at, [whole] if runs_code else [])
        return body(item)

    while loop.goes_on and loop.rounds != held.count:
        index, is_listed = loop.rounds, loop.rounds < len(held.items)
        is_changed = source and stamp(source) is not then
        is_more_of_the_same = loop.is_costly if is_listed and held.repeats else not is_listed
        if is_changed or loop.must_end or (index >= MIN_ROUNDS and is_more_of_the_same):
            break
        if held.count is None and not is_listed:
            loop.may_end_here()
        loop.round(lambda: run(item_at(at, whole, held, index)))  # noqa: B023
    if loop.goes_on and source and stamp(source) is not then:  # it changes while it is read
        loop.may_end_here()
        loop.summarise(lambda: run(at.unknown(whole, is_learnable=False)), None, None)
    elif loop.goes_on and loop.rounds != held.count:
        for alike in _runs_of_alike(held, loop.rounds):
            if loop.goes_on and (rest := any_item(at, alike)):
                item = picked(at, whole, Key(-1), rest)
                if alike.count is None:
                    loop.may_end_here()
                if alike.count == 1:
                    loop.round(partial(run, item))
                else:
                    loop.summarise(partial(run, item), alike.count, extent_of(whole))
        if source and stamp(source) is not then:
            loop.summarise(lambda: run(at.unknown(whole, is_learnable=False)), None, None)
    return loop


def _runs_of_alike(held: Items, start: int) -> list[Items]:
    """The items from `start` on, split where their shapes change, as at a short last batch."""
    later = held.items[start:]
    runs = [[*run] for _, run in groupby(later, lambda item: _shapes_in(item.fact))]
    if held.is_whole and len(runs) <= MAX_RUNS:
        return [Items(list, run) for run in runs]
    return [Items(list, later, held.rest, held.count and held.count - start)]


def _shapes_in(fact: Fact, depth: int = 3) -> object:
    if type(fact) is Array or not depth:
        return type(fact) is Array and fact.type.shape
    return [_shapes_in(hop.fact, depth - 1) for _, hop in parts(fact)[:4]]


@executes(ast.For)
def _for(machine: Machine, node: ast.For, scope: Scope) -> bool:
    def body(item: Hop) -> bool:
        assign(machine, node.target, item, scope)
        return machine.execute(node.body, scope)

    loop = iterate(here(machine, node.iter, scope), machine.evaluate(node.iter, scope), body)
    return loop.finish(lambda: machine.execute(node.orelse, scope))


@executes(ast.While)
def _while(machine: Machine, node: ast.While, scope: Scope) -> bool:
    loop, is_sure = Loop(here(machine, node.test, scope)), True

    def body() -> bool:
        nonlocal is_sure
        holds = condition(machine, node.test, scope)
        is_sure &= holds is not None and not isinstance(node.test, ast.Constant)
        if holds is not True:
            loop.may_end_here()
        return holds is False or machine.execute(node.body, scope)

    while loop.goes_on and not (loop.must_end or loop.is_costly):
        if loop.rounds >= MIN_ROUNDS and not is_sure:
            break
        loop.round(body)
    if loop.goes_on:
        loop.summarise(body, None, None)
    loop.goes_on = False  # only its test ends it
    return loop.finish(lambda: machine.execute(node.orelse, scope))
