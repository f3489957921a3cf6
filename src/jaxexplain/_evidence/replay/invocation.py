"""The interface through which Python, JAX and each library tell a replay what their calls do."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from jaxexplain._evidence.replay.facts import Hop, How, Instance, Items, Native
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._guard import UNKNOWN
from jaxexplain._values.objects import is_subclass_of, loaded

if TYPE_CHECKING:
    from jaxexplain._evidence.replay.machine import Machine


class Invocation:
    """A call in a replay. A model reads its arguments, and answers with a fact or a hop.

    It raises `Refusal` where the real call is sure to raise, and `NotKnown` where it cannot tell.
    """

    __slots__ = ("args", "callee", "is_open", "kwargs", "machine", "node", "scope")

    def __init__(
        self,
        machine: Machine,
        node: Any,
        scope: Scope,
        callee: Hop,
        args: Sequence[Hop] = (),
        kwargs: dict[str, Hop] | None = None,
        is_open: bool = False,
    ) -> None:
        self.machine = machine
        self.node = node
        self.scope = scope
        self.callee = callee
        self.args = args
        self.kwargs = kwargs or {}
        self.is_open = is_open  # whether a `*` or `**` spread more arguments, that are not known

    @property
    def given(self) -> tuple[Hop, ...]:
        return (*self.args, *self.kwargs.values())

    def get(self, position: int | None, name: str = "") -> Hop | None:
        is_positional = position is not None and position < len(self.args)
        return self.args[position or 0] if is_positional else self.kwargs.get(name)

    def need(self, position: int | None, name: str = "") -> Hop:
        return self.get(position, name) or self.unknown()

    def option(self, position: int | None, name: str, default: Any = None) -> Any:
        """The fact of an argument that has a default."""
        given = self.get(position, name)
        return default if given is None else given.fact

    def made(self, fact: Any, *sources: Hop, how: How = How.COMPUTED, label: Any = None) -> Hop:
        return Hop(fact, how, self.node, self.scope, sources or self.given, label)

    def pair(self, *items: Hop) -> Hop:
        return self.made(Items(tuple, [*items]), *items)

    def unknown(self, *sources: Hop, label: Any = None) -> Hop:
        return self.machine.unknown(
            self.node, self.scope, sources or (*self.given, self.callee), label
        )

    def again(
        self, callee: Hop, args: Sequence[Hop], kwargs: dict[str, Hop] | None = None
    ) -> Invocation:
        """A call that this one makes."""
        return Invocation(self.machine, self.node, self.scope, callee, args, kwargs, self.is_open)

    def invoke(self, callee: Hop, *args: Hop, **kwargs: Hop) -> Hop:
        return self.forward(callee, args, kwargs)

    def forward(self, callee: Hop, args: Sequence[Hop], kwargs: dict[str, Hop]) -> Hop:
        return self.machine.call(self.again(callee, args, kwargs))

    def native(self, name: str, run: Callable[[Invocation], Any], *held: Hop) -> Hop:
        return self.made(Native(name, run, *held))


Model = Callable[[Invocation], Any]
M = TypeVar("M", bound=Model)
MODELS: dict[str, Model] = {}


def model(module: str, names: str) -> Callable[[M], M]:
    """Stand for these functions, classes or methods of a module. A method is given its `self`."""

    def register(run: M) -> M:
        MODELS.update({f"{module}.{name}": run for name in names.split()})
        return run

    return register


def model_for(function: Any) -> Model | None:
    return _by_identity(len(sys.modules), len(MODELS)).get(id(function), (None, None))[0]


@functools.lru_cache(maxsize=1)
def _by_identity(_modules: int, _models: int) -> dict[int, tuple[Model, Any]]:
    """Only what is imported is looked up, so this is made again when more has been."""
    found = ((run, loaded(name)) for name, run in MODELS.items())
    return {id(real): (run, real) for run, real in found if real is not UNKNOWN}


class Adapter:
    """What a library does to the user's subclasses of one of its classes, and to its functions."""

    base = ""  # the dotted name of that class
    package = ""

    def constructed(self, call: Invocation, instance: Instance) -> None:
        """An instance has been made."""

    def running(self, call: Invocation, instance: Instance, run: Callable[[], Hop]) -> Hop:
        """One of its methods is called."""
        return run()

    def missing(self, call: Invocation, owner: Hop, name: str) -> Hop | None:
        """An attribute that it does not have yet."""
        return None

    def unlisted(self, function: Any) -> Model | None:
        """The model for a function or class of `package` that has none by name."""
        return None


ADAPTERS: list[Adapter] = []
A = TypeVar("A", bound=type[Adapter])


def adapter(cls: A) -> A:
    ADAPTERS.append(cls())
    return cls


@functools.lru_cache(maxsize=256)
def adapter_for(cls: type | None) -> Adapter | None:
    return next(
        (a for a in ADAPTERS if cls is not None and a.base and is_subclass_of(cls, a.base)), None
    )
