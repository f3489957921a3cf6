"""What a replay knows of a value, and the hops by which the value got to where it is."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from types import EllipsisType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, final

import jax
import numpy as np

from jaxexplain._source.source import FunctionNode
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    import ast

    from jaxexplain._replay.invocation import Invocation
    from jaxexplain._replay.questions import Recipe
    from jaxexplain._replay.scope import Scope

CONSTANTS = frozenset({bool, int, float, complex, str, bytes, type(None), EllipsisType})
PYTREE_PARTIAL = "Partial"  # the name of the one Native that JAX takes as data
VARIABLE = "variable"  # labels the hop at which a library's variable is taken for its array
MAPPING = "mapping"  # the state of an instance whose fields are all of its items too
ITERATOR: type = type(iter(()))
serials = itertools.count()


class How(enum.Enum):
    WRITTEN = "a literal, a display or a definition"
    COMPUTED = "the result of an operator or of a library's call; the label may be a Computation"
    LIKE = "a new value with the type of its first source, as a gradient has"
    SIZED = "the size of its source: the label is the axis, or None for a length"
    SLICED = "one item of what a map or a loop goes along; the label is a Mapped"
    STACKED = "the results of a map or a loop, as one; the label is a Mapped"
    SUPPLIED = "a loop's own index or time; the label is the loop's name"
    MERGED = "one of several, by a branch that is not known"
    FELL = "the None of a function that ran off its end"
    FLAG = "given on the command line, or left out there; the label is the flag"
    SEEN = "taken from the live object, which is the label"
    # In the rest, the value is the same as its first source.
    READ = "a variable that is read"
    NAMED = "assigned to a variable, an item or a field"
    PASSED = "received by a parameter; the label is True for a default, or a field's name"
    RETURNED = "the result of a call of the user's function"
    PICKED = "taken out of its second source, at the key that is the label"
    TRACED = "taken in or given back by a transformation; the label is its name"


SAME = frozenset({How.READ, How.NAMED, How.PASSED, How.RETURNED, How.PICKED, How.TRACED})
MAPPED = frozenset({How.SLICED, How.STACKED})


@final
class Hop:
    """A value at one node of the source. Hops and their sources are the origin graph."""

    __slots__ = ("fact", "how", "is_value_of_node", "label", "node", "scope", "sources")

    def __init__(
        self,
        fact: Fact,
        how: How,
        node: ast.AST | None,
        scope: Scope,
        sources: tuple[Hop, ...] = (),
        label: object = None,
    ) -> None:
        self.fact = fact
        self.how = how
        self.node = node
        self.scope = scope
        self.sources = sources
        self.label = label
        self.is_value_of_node = False  # and not a part of that, or a step on the way to it

    def aliases(self) -> Iterator[Hop]:
        """This hop and the earlier ones that are the same value, back to the one that made it."""
        hop = self
        yield hop
        while hop.how in SAME:
            hop = hop.sources[0]
            yield hop

    @property
    def birth(self) -> Hop:
        hop = self
        while hop.how in SAME:
            hop = hop.sources[0]
        return hop


@final
class Extent(NamedTuple):
    """A size that a value has: that of an axis or, with none, its length or the integer itself."""

    hop: Hop
    axis: int | None = None


@final
class Mapped(NamedTuple):
    name: str  # of the map or loop
    axis: int  # that is taken off, or put on
    sized_by: Extent | None = None


@final
class Unknown:
    __slots__ = ("holds", "token")

    def __init__(self, token: Hashable, holds: frozenset[Holdable] = frozenset()) -> None:
        self.token = token  # the same whenever the same node is given the same kinds of input
        self.holds = holds  # what it may be, or have inside, that can be changed or called


class Library(enum.Enum):
    JAX = enum.auto()
    NUMPY = enum.auto()
    PYTHON = enum.auto()


@final
class Array:
    """An array or, of the library PYTHON, a number whose value is not known.

    NumPy's arrays have the dtype that JAX would give them. An NNX variable counts as its array.
    """

    __slots__ = ("library", "numbers", "traced", "type")

    def __init__(
        self,
        type: ArrayType,
        library: Library = Library.JAX,
        traced: bool = False,
        numbers: float | list[int] | None = None,
    ) -> None:
        self.type = type
        self.library = library
        self.traced = traced  # whether it is sure to have no value
        self.numbers = numbers  # its contents, if they were worked out from Python's numbers


def number(cls: type) -> Array:
    dtype = jax.dtypes.canonicalize_dtype(cls)
    return Array(ArrayType((), dtype, weak=cls is not bool), Library.PYTHON)


def plain_number(fact: Fact) -> float | None:
    held = fact.numbers if type(fact) is Array else fact
    return held if type(held) is int or type(held) is float else None


class Container:
    """What has parts. They are changed only through the journal, which replaces them whole."""

    __slots__ = ("born", "changed_at", "twins")
    _CONTENTS: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.born = next(serials)
        self.changed_at: Hop | None = None  # the last place that changed it
        self.twins: tuple[Holder, ...] = ()  # those that may be the same object as this one

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        Container.__init__(twin)
        twin.take(self)
        return twin

    def take(self, other: Container) -> None:
        for name in (*self._CONTENTS, "changed_at"):
            setattr(self, name, getattr(other, name))


@final
class Items(Container):
    """A list, a tuple or an iterator: its first items, and one hop for each of the rest."""

    __slots__ = _CONTENTS = ("cls", "count", "counted_by", "items", "reads", "repeats", "rest")

    def __init__(
        self,
        cls: type,
        items: Sequence[Hop],
        rest: Hop | None = None,
        count: int | None = None,
        counted_by: tuple[Extent, ...] = (),
        repeats: bool = False,
    ) -> None:
        super().__init__()
        self.cls = cls
        self.items = items
        self.rest = None if count == len(items) else rest
        self.count = len(items) if rest is None else count  # None if it is not known
        self.counted_by = counted_by  # what the count follows from, if not from the text
        self.repeats = repeats  # whether a loop does much the same for each
        self.reads: tuple[tuple[Holder, object], ...] = ()  # of a lazy one: each source, its stamp

    @property
    def is_whole(self) -> bool:
        return self.rest is None

    def item(self, index: int) -> Hop | None:
        return self.items[index] if index < len(self.items) else self.rest


@final
class Entries(Container):
    """A dict. An open one may have more keys, and its order is not known."""

    __slots__ = _CONTENTS = ("cls", "entries", "is_open")

    def __init__(
        self, entries: dict[Hashable, Hop], is_open: bool = False, cls: type = dict
    ) -> None:
        super().__init__()
        self.cls = cls
        self.entries = entries
        self.is_open = is_open


@final
class Instance(Container):
    """An open one may have more fields. One with no class is an adapter's stand-in."""

    __slots__ = _CONTENTS = ("cls", "fields", "is_open", "recipe", "state")

    def __init__(
        self,
        cls: type | None,
        fields: dict[str, Hop],
        is_open: bool = False,
        state: object = None,
        recipe: Recipe | None = None,
    ) -> None:
        super().__init__()
        self.cls = cls
        self.fields = fields
        self.is_open = is_open
        self.state = state  # for the adapter of its library
        self.recipe = recipe  # how JAX can make it again, if it is a library's

    @property
    def is_tuple(self) -> bool:
        return self.cls is not None and issubclass(self.cls, tuple)


@final
class Function:
    """A `def` or lambda of the user's."""

    __slots__ = ("defaults", "node", "scope")

    def __init__(self, node: FunctionNode, scope: Scope, defaults: dict[str, Hop]) -> None:
        self.node = node
        self.scope = scope
        self.defaults = defaults


@final
class Native:
    """A callable that the replay itself provides: a method, a partial, a transformed function."""

    __slots__ = ("held", "name", "run")

    def __init__(self, name: str, run: Callable[[Invocation], Fact | Hop], *held: Hop) -> None:
        self.name = name
        self.run = run
        self.held = held  # what it was made of; first, the function that it calls


@final
class Descriptor(NamedTuple):
    """A function under `@property`, `@staticmethod` or `@classmethod`."""

    kind: type
    function: Hop


@final
class Super(NamedTuple):
    receiver: Hop
    after: type


@final
class Slice(NamedTuple):
    bounds: tuple[Hop, Hop, Hop]


Constant: TypeAlias = bool | int | float | complex | str | bytes | EllipsisType | None
Fixed: TypeAlias = ModuleType | type | np.dtype[Any] | enum.Enum | Callable[..., object]
Holder: TypeAlias = Items | Entries | Instance
Holdable: TypeAlias = Holder | Function | Native
Fact: TypeAlias = Unknown | Array | Holdable | Descriptor | Super | Slice | Constant | Fixed
"""Constants, modules, classes and libraries' functions stand for themselves."""


def holder(fact: Fact) -> Holder | None:
    return fact if type(fact) is Items or type(fact) is Entries or type(fact) is Instance else None


def held_by(sources: Sequence[Hop]) -> frozenset[Holdable]:
    """What a value that is made of these may be, or have inside."""
    found: set[Holdable] = set()
    for fact in (source.fact for source in sources):
        if type(fact) is Unknown:
            found |= fact.holds
        elif type(fact) is Function or type(fact) is Native:
            found.add(fact)
        elif (held := holder(fact)) and not _is_shape(held):
            found.add(held)
    return frozenset(found)


def _is_shape(held: Holder) -> bool:
    if type(held) is not Items or held.cls is not tuple:
        return False
    return held.is_whole and all(type(item.fact) is int for item in held.items)


def class_of(fact: Fact) -> type | None:
    return held.cls if (held := holder(fact)) else None


def extent_of(whole: Hop) -> Extent:
    """How many items a loop over it gets."""
    return Extent(whole, 0 if type(whole.fact) is Array else None)


def stamp(held: Holder) -> object:
    """What is replaced whenever it is changed."""
    return held.items if type(held) is Items else held.entries if type(held) is Entries else held


def parts(fact: Fact) -> list[tuple[Key, Hop]]:
    """Those that are known by their place."""
    if type(fact) is Items:
        return [(Key(index), item) for index, item in enumerate(fact.items)]
    if type(fact) is Entries:
        return [(Key(key), item) for key, item in fact.entries.items()]
    if type(fact) is Instance:
        return [(Key(name, True), item) for name, item in fact.fields.items()]
    return []


def part(fact: Fact, key: Key) -> Hop | None:
    name = key.name
    if type(fact) is Instance and fact.is_tuple and type(name) is int:
        fact = Items(tuple, [*fact.fields.values()])
    if type(fact) is Items and type(name) is int:
        if fact.count is None:
            return fact.item(name) if name >= 0 else None if fact.items else fact.rest
        return fact.item(name % fact.count) if -fact.count <= name < fact.count else None
    if type(name) not in CONSTANTS and type(name) is not Unnamed:
        return None
    if type(fact) is Entries:
        return fact.entries.get(name)
    return fact.fields.get(name) if type(fact) is Instance else None


@final
class Unnamed(NamedTuple):
    """Stands for a key that a library makes up, where the replay cannot tell which."""

    identity: Hashable


def with_part(fact: Holder, key: Key, hop: Hop) -> Holder:
    """A copy that has this part."""
    made = fact.copy()
    if type(made) is Items:
        made.items = [hop if at == key.name else item for at, item in enumerate(made.items)]
    elif type(made) is Entries:
        made.entries = made.entries | {key.name: hop}
    elif type(made) is Instance:
        made.fields = made.fields | {key.name: hop}
    return made


def signature(fact: Fact, depth: int = 3) -> Hashable:
    """Differs for facts that differ near their top."""
    if type(fact) is Array:
        return fact.type.shape, fact.type.dtype
    if type(fact) is Unknown:
        return fact.token
    if type(fact) in CONSTANTS:
        return id(type(fact)), fact
    if type(fact) is Function:
        return fact.node
    if type(fact) is Native:
        return fact.name, *(signature(hop.fact, depth - 1) for hop in fact.held if depth > 0)
    if held := holder(fact):
        inside = ((key, signature(h.fact, depth - 1)) for key, h in parts(held)[:8] if depth > 0)
        return id(held.cls), getattr(held, "count", None), frozenset(inside)
    return id(type(fact)) if isinstance(fact, Slice | Super | Descriptor) else id(fact)


def is_known(fact: Fact) -> bool:
    return type(fact) is not Unknown


def is_real_array(fact: Fact) -> bool:
    return type(fact) is Array and fact.library is not Library.PYTHON


class NotKnown(Exception):
    """Too little is known of the arguments to tell the result."""


class Refusal(Exception):
    """The real program raises here, on these values."""

    def __init__(self, *hops: Hop, sizes: Sequence[Extent] = (), call: object = None) -> None:
        self.hops = hops
        self.sizes = sizes  # those that disagree, if the model knows them
        self.call = call  # or else the Computation that JAX refused
