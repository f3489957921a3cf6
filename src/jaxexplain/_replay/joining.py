"""What is true on each of several paths through the program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jaxexplain._replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Fact,
    Function,
    Holder,
    Hop,
    How,
    Instance,
    Items,
    Library,
    Native,
    Unknown,
    holder,
    number,
    parts,
)
from jaxexplain._replay.journal import Contents, Location, Moment, read
from jaxexplain._values.arrays import ArrayType

if TYPE_CHECKING:
    from jaxexplain._replay.invocation import Invocation

MAX_DEPTH = 10


class Joiner:
    """Each method takes the earlier path first. In a loop all paths ran, so its hops are kept."""

    def __init__(self, at: Invocation, is_loop: bool = False) -> None:
        self.at = at
        self.is_loop = is_loop
        self.has_lost = False  # whether less is known than was on the first path
        self._copies: dict[tuple[Holder, Holder], Holder | None] = {}

    def moments(self, moments: Sequence[Moment]) -> None:
        """Make the state one that holds for each of these moments."""
        journal = self.at.machine.journal
        states = [(moment, journal.since(moment)) for moment in moments]
        changed = {location: None for _, state in states for location in state}
        for location in sorted(changed, key=_is_variable):
            versions = [
                state[location] if location in state else read(location)
                for moment, state in states
                if journal.has_existed(location, moment)
            ]
            self._write(location, versions)

    def all_since(self, moment: Moment) -> None:
        """Make the state one that holds at any time from then to now."""
        versions: dict[Location, list[Contents]] = {}
        journal = self.at.machine.journal
        for location, old, _ in journal.changes[moment.changes :]:
            if not isinstance(location, tuple) or journal.has_existed(location, moment):
                versions.setdefault(location, []).append(old)
        for location in sorted(versions, key=_is_variable):
            self._write(location, [*versions[location], read(location)])

    def _write(self, location: Location, versions: list[Contents]) -> None:
        joined: Contents
        if isinstance(location, tuple):
            # A variable that some path left unset is either set, or not read.
            hops = [each for each in versions if type(each) is Hop]
            joined = self.hops(hops) if hops else None
            if joined and len(hops) < len(versions) and location[0].has_other_names:
                joined = self.at.unknown(joined, is_learnable=False)
        else:
            joined, *others = versions
            for other in others:
                assert isinstance(joined, Items | Entries | Instance) and type(other) is not Hop
                joined = other and self._contents(joined, other, MAX_DEPTH)
        self.at.machine.journal.write(location, joined)

    def hops(self, hops: Sequence[Hop]) -> Hop:
        joined = hops[0]
        for hop in hops[1:]:
            joined = self._pair(joined, hop, MAX_DEPTH)
        return joined

    def _pair(self, a: Hop, b: Hop, depth: int) -> Hop:
        if a is b or (a.fact is b.fact and (self.is_loop or a.birth is b.birth)):
            return a
        fact = self._facts(a.fact, b.fact, depth)
        if type(fact) is Unknown:
            self.has_lost |= type(a.fact) is not Unknown
            return self.at.unknown(a, b, label=How.MERGED, is_learnable=False)
        if self.is_loop and fact is a.fact:
            return a
        is_copy = self.is_loop and holder(fact) is not None
        return self.at.made(fact, a, b, how=How.LIKE if is_copy else How.MERGED)

    def _facts(self, a: Fact, b: Fact, depth: int) -> Fact:
        if a is b or _are_equal(a, b):
            return a
        first, second = holder(a), holder(b)
        if first and second and first.cls is second.cls and type(a) is type(b) and depth:
            return self._copy(first, second, depth) or Unknown(None)
        x, y = _as_array(a), _as_array(b)
        if not (x and y) or (x.type.shape, x.type.dtype) != (y.type.shape, y.type.dtype):
            return Unknown(None)
        if x.library is not y.library:
            return Unknown(None)
        found = ArrayType(x.type.shape, x.type.dtype, x.type.weak and y.type.weak)
        joined = Array(found, x.library, x.traced and y.traced)
        if _are_equal(joined, a):
            return a
        self.has_lost = True
        return joined

    def _copy(self, a: Holder, b: Holder, depth: int) -> Holder | None:
        if (a, b) not in self._copies:
            self._copies[a, b] = None  # for a cycle
            if not (type(a) is Instance and type(b) is Instance and a.state != b.state):
                made = self._copies[a, b] = self._contents(a, b, depth - 1)
                made.twins = (a, b)
                a.twins, b.twins = (*a.twins, made), (*b.twins, made)
        return self._copies[a, b]

    def _contents(self, a: Holder, b: Holder, depth: int) -> Holder:
        self.at.machine.steps += 1 + len(parts(a))
        if type(a) is Items and type(b) is Items:
            return self._items(a, b, depth)
        made = a.copy()
        first, second = dict(parts(a)), dict(parts(b))
        shared = {k.name: self._pair(v, second[k], depth) for k, v in first.items() if k in second}
        assert type(made) is not Items and type(a) is not Items and type(b) is not Items
        made.is_open = a.is_open or b.is_open or [*first] != [*second]
        self.has_lost |= made.is_open != a.is_open or len(shared) < len(first)
        if type(made) is Entries:
            made.entries = shared
        elif type(made) is Instance and type(b) is Instance:
            # A field that may be missing must not be taken for the class's attribute of that name.
            odd = {k.name: v for k, v in (first | second).items() if k.name not in shared}
            made.fields = shared | {
                k: self.at.unknown(v, is_learnable=False) for k, v in odd.items()
            }
            is_same = made.recipe and b.recipe and made.recipe.is_like(b.recipe)
            self.has_lost |= bool(made.recipe and not is_same)
            made.recipe = made.recipe if is_same else None
        return made

    def _items(self, a: Items, b: Items, depth: int) -> Items:
        items = [self._pair(x, y, depth) for x, y in zip(a.items, b.items, strict=False)]
        later = [*a.items[len(items) :], *filter(None, [a.rest, b.rest]), *b.items[len(items) :]]
        rest = later[0] if later else None
        for hop in later[1:]:
            rest = rest and self._pair(rest, hop, depth)
        count = a.count if a.count == b.count else None
        self.has_lost |= count != a.count or len(items) < len(a.items)
        counted_by = a.counted_by if self.is_loop and count is not None else ()
        return Items(a.cls, items, rest, count, counted_by, a.repeats or count is None)


def _is_variable(location: Location) -> bool:
    """Those are joined last, since that copies the containers which they hold."""
    return isinstance(location, tuple)


def _as_array(fact: Fact) -> Array | None:
    if type(fact) in (bool, int, float, complex):
        return number(type(fact))
    return fact if type(fact) is Array else None


def _are_equal(a: Fact, b: Fact) -> bool:
    """Of facts that have no parts which can be changed."""
    if a is b or type(a) is not type(b):
        return a is b
    if type(a) is Array and type(b) is Array:
        are_alike = (a.type, a.library, a.numbers) == (b.type, b.library, b.numbers)
        return are_alike and (a.traced == b.traced or a.library is not Library.JAX)
    if type(a) is Function and type(b) is Function:
        return a.node is b.node and a.scope is b.scope and not a.defaults
    if type(a) is Native and type(b) is Native:
        held = zip(a.held, b.held, strict=False)
        is_same_code = a.name == b.name and getattr(a.run, "__code__", a) is getattr(
            b.run, "__code__", b
        )
        return (
            is_same_code
            and len(a.held) == len(b.held) > 0
            and all(_are_equal(x.fact, y.fact) for x, y in held)
        )
    return type(a) in CONSTANTS and a == b
