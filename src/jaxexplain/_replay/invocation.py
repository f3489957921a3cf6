"""The interface through which Python, JAX and each library tell a replay what their calls do."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, TypeVar

from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.facts import Fact, Hop, How, Instance, Items, Native, NotKnown
from jaxexplain._replay.scope import Scope
from jaxexplain._values.objects import is_subclass_of, loaded

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine

F = TypeVar("F")


class Invocation:
    """A call in a replay. A model reads its arguments, and answers with a fact or a hop.

    It raises `Refusal` where the real call is sure to raise, and `NotKnown` where it cannot tell.
    """

    __slots__ = ("args", "callee", "is_open", "kwargs", "machine", "node", "scope")

    def __init__(
        self,
        machine: Machine,
        node: ast.AST | None,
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

    @property
    def function(self) -> Callable[..., object]:
        """The real function that a model stands for."""
        assert callable(self.callee.fact)
        return self.callee.fact

    def get(self, position: int | None, name: str = "") -> Hop | None:
        is_positional = position is not None and position < len(self.args)
        return self.args[position or 0] if is_positional else self.kwargs.get(name)

    def need(self, position: int | None, name: str = "") -> Hop:
        return self.get(position, name) or self.unknown()

    def option(self, position: int | None, name: str, default: Fact = None) -> Fact:
        """The fact of an argument that has a default."""
        given = self.get(position, name)
        return default if given is None else given.fact

    def known(self, position: int, cls: type[F], name: str = "") -> F:
        """The fact of an argument, without which the result is not known."""
        fact: object = self.need(position, name).fact
        if type(fact) is not cls:
            raise NotKnown
        return fact

    def made(self, fact: Fact, *sources: Hop, how: How = How.COMPUTED, label: object = None) -> Hop:
        return Hop(fact, how, self.node, self.scope, sources or self.given, label)

    def pair(self, *items: Hop) -> Hop:
        return self.made(Items(tuple, [*items]), *items)

    def unknown(self, *sources: Hop, label: Hashable = None, is_learnable: bool = True) -> Hop:
        given = sources or (*self.given, self.callee)
        return self.machine.unknown(self.node, self.scope, given, label, is_learnable)

    def again(
        self, callee: Hop, args: Sequence[Hop], kwargs: dict[str, Hop] | None = None
    ) -> Invocation:
        """A call that this one makes."""
        return Invocation(self.machine, self.node, self.scope, callee, args, kwargs, self.is_open)

    def invoke(self, callee: Hop, *args: Hop, **kwargs: Hop) -> Hop:
        return self.forward(callee, args, kwargs)

    def forward(self, callee: Hop, args: Sequence[Hop], kwargs: dict[str, Hop]) -> Hop:
        return self.machine.call(self.again(callee, args, kwargs))

    def native(self, name: str, run: Model, *held: Hop) -> Hop:
        return self.made(Native(name, run, *held))


def here(machine: Machine, node: ast.AST | None, scope: Scope) -> Invocation:
    """The context for an operation that is not written as a call."""
    return Invocation(machine, node, scope, Hop(None, How.WRITTEN, None, scope))


Model = Callable[[Invocation], Fact | Hop]
M = TypeVar("M", bound=Model)
MODELS: dict[str, Model] = {}


def model(module: str, names: str) -> Callable[[M], M]:
    """Stand for these functions, classes or methods of a module. A method is given its `self`."""

    def register(run: M) -> M:
        MODELS.update({f"{module}.{name}": run for name in names.split()})
        return run

    return register


def model_for(function: object) -> Model | None:
    return _by_identity(len(sys.modules), len(MODELS)).get(id(function), (None, None))[0]


@functools.lru_cache(maxsize=1)
def _by_identity(_modules: int, _models: int) -> dict[int, tuple[Model, object]]:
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

    def missing(self, call: Invocation, owner: Hop, instance: Instance, name: str) -> Hop | None:
        """An attribute that it does not have yet."""
        return None

    def is_asked(self, cls: type, name: str) -> bool:
        """Whether this method is the library's own, and has to be asked for in a special way."""
        return False

    def ask(self, call: Invocation, name: str) -> Hop:
        """The result of such a method. `self` is the first argument."""
        raise NotKnown

    def unlisted(self, function: object) -> Model | None:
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
