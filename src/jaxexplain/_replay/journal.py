"""Every change to a variable or a container, so that paths can be undone and joined."""

from __future__ import annotations

import bisect
import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from jaxexplain._replay.facts import Holder, Hop, serials
from jaxexplain._replay.scope import Scope

Location = tuple[Scope, str] | Holder
Contents = Hop | Holder | None  # a variable's value if it has one, or a copy of a container


class Moment(NamedTuple):
    changes: int  # how many were made before it
    serial: int  # what is born from here on did not exist yet


class Change(NamedTuple):
    location: Location
    old: Contents
    is_append: bool


class Journal:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._backdated: list[range] = []  # the serials of what counts as there from the start

    @contextlib.contextmanager
    def beforehand(self) -> Iterator[None]:
        """What is made in this block is no part of the path that the replay is on."""
        start = self.now
        try:
            yield
        finally:
            del self.changes[start.changes :]
            earlier = [each for each in self._backdated if each.start < start.serial]
            self._backdated = [*earlier, range(start.serial, next(serials))]

    def has_existed(self, location: Location, moment: Moment) -> bool:
        born = (location[0] if isinstance(location, tuple) else location).born
        if born < moment.serial:
            return True
        at = bisect.bisect(self._backdated, born, key=lambda each: each.start)
        return at > 0 and born in self._backdated[at - 1]

    @property
    def now(self) -> Moment:
        return Moment(len(self.changes), next(serials))

    def write(self, location: Location, contents: Contents, is_append: bool = False) -> None:
        self.changes.append(Change(location, read(location), is_append))
        if not isinstance(location, tuple):
            assert contents is not None and type(contents) is not Hop
            location.take(contents)
        elif type(contents) is Hop:
            location[0].variables[location[1]] = contents
        else:
            location[0].variables.pop(location[1], None)

    def since(self, moment: Moment) -> dict[Location, Contents]:
        """What has been changed since a moment, each as it was then."""
        found: dict[Location, Contents] = {}
        for location, old, _ in self.changes[moment.changes :]:
            if location not in found and self.has_existed(location, moment):
                found[location] = old
        return found

    def history(self, moment: Moment) -> Iterator[Change]:
        changes = self.changes[moment.changes :]
        return (change for change in changes if self.has_existed(change.location, moment))

    def go_back(self, moment: Moment) -> None:
        for location, old in self.since(moment).items():
            self.write(location, old)


def read(location: Location) -> Contents:
    return (
        location[0].variables.get(location[1]) if isinstance(location, tuple) else location.copy()
    )
