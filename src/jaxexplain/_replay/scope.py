"""One run of a function, comprehension, class body, module or cell in a replay."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import TYPE_CHECKING, final

from jaxexplain._replay.facts import Hop, Items, serials
from jaxexplain._source.source import Source

if TYPE_CHECKING:
    from jaxexplain._replay.journal import Moment
    from jaxexplain._replay.stack import Activation

Namespace = Mapping[str, object]


@final
class Scope:
    __slots__ = (
        *("activation", "born", "call", "caller", "cls", "exits", "indexes", "live_node"),
        *("namespace", "node", "outer", "results", "seen", "source", "variables", "yields"),
    )

    def __init__(
        self, source: Source, node: ast.AST | None, namespace: Namespace, outer: Scope | None = None
    ) -> None:
        self.source = source
        self.node = node  # None for the closure of a live function
        self.namespace = namespace  # the live globals
        self.outer = outer  # the scope in whose text it stands
        self.born = next(serials)
        self.variables: dict[str, Hop] = {}
        self.seen: dict[ast.AST, Hop] = {}  # the value of each expression and target
        self.caller: Scope | None = None
        self.call: ast.AST | None = None  # the node in `caller` that led here
        self.cls: type | None = None  # of a class body
        self.results: list[Hop] = []
        self.exits: list[tuple[type, Moment]] = []  # each `return`, `break` and `continue` so far
        self.yields: Items | None = None
        self.indexes = 0  # how often it has picked from a container by a computed key
        self.activation: Activation | None = None  # set if this may be a frame of the live stack
        self.live_node: ast.AST | None = None  # what that frame is running

    @property
    def has_other_names(self) -> bool:
        """Whether a name that it has not set may be an earlier cell's, or one outside its class."""
        return self.cls is not None or (self.outer is None and self.source.encoding is None)

    def close(self) -> None:
        self.variables.clear()
        self.seen.clear()
        self.results.clear()
        self.namespace, self.activation, self.yields = {}, None, None
