"""What is in dispute in an error, and the lines that decide it."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jaxexplain._replay.facts import Hop
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import ArrayType


class Aspect(enum.Enum):
    AXIS = "the size of one axis"
    SIZE = "the number of items of an array"
    RANK = "the number of axes"
    DTYPE = "the dtype"
    NUMBER = "the value of an integer"
    LENGTH = "the length of a tuple or a list"
    KEY = "whether it has a key or a field"
    KIND = "what it is: None, a string, an instance of a class"
    TRACED = "being traced"


class Property(NamedTuple):
    """One thing that is true of a value."""

    aspect: Aspect
    key: Hashable = None  # the axis, or the key or field


def axis(position: int) -> Property:
    return Property(Aspect.AXIS, position)


def key(name: Hashable) -> Property:
    return Property(Aspect.KEY, name)


SIZE, RANK, DTYPE = Property(Aspect.SIZE), Property(Aspect.RANK), Property(Aspect.DTYPE)
NUMBER, LENGTH, KIND = Property(Aspect.NUMBER), Property(Aspect.LENGTH), Property(Aspect.KIND)
TRACED = Property(Aspect.TRACED)


class Role(enum.Enum):
    WRITTEN = "the number, the dtype or the items are written here"
    MADE = "it becomes an axis, a field or a dtype here"
    DERIVED = "it is worked out here, from others"
    MOVED = "the axis changes its place here"
    MAPPED = "a map or a loop puts the axis on here, or takes one off"
    STORED = "it becomes a field, an entry, a result or another variable here"
    LOST = "it comes out of something that cannot be followed, such as a file"


@dataclass(frozen=True)
class Step:
    site: Site
    role: Role
    hop: Hop | None  # the value that is there. None if only JAX's record has it
    property: Property  # of that value
    type: ArrayType | None = None
    is_direct: bool = True  # whether the side has the very number that is here
    label: str = ""  # where the cause has its own words for it


class Stale(NamedTuple):
    """A variable of a notebook, and a setting that it was made from and that has changed since."""

    name: str
    made_in: int
    setting: str
    changed_in: int


@dataclass(frozen=True)
class Side:
    """One property of one value, and the lines that decide it, from the failure back."""

    name: str | None  # the user's for the value
    property: Property
    amount: int | None  # the size, the number or the length
    type: ArrayType | None
    steps: Sequence[Step]
    is_setting: bool = False  # whether the value is a layer or the like, which was built for it
    is_divisor: bool = False  # whether it has to divide the other side, and not to equal it
    when: str = ""  # what tells it from another side with the same name
    stale: Stale | None = None
