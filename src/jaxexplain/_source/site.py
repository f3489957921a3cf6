"""A place in the user's source, together with the values that its names have."""

from __future__ import annotations

import ast
import builtins
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from jaxexplain._budget import spend
from jaxexplain._diagnosis import Location
from jaxexplain._guard import UNKNOWN
from jaxexplain._source import forms
from jaxexplain._source.evaluate import evaluate
from jaxexplain._source.shortening import shortened
from jaxexplain._source.source import BOM, FUNCTIONS, Source
from jaxexplain._values.objects import loaded
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    from jaxexplain._source.frames import Frame

MAX_QUOTED = 60


@dataclass(frozen=True, eq=False)
class Site:
    source: Source
    node: Any  # an `ast` node. Rules use `form` instead
    namespace: Mapping[str, Any] = field(repr=False)  # the module's globals
    frame: Frame | None = None  # the frame running the code round it, if that is in flight
    closure: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def __eq__(self, other: object) -> bool:
        return type(other) is Site and other.node is self.node

    def __hash__(self) -> int:
        return id(self.node)

    @property
    def form(self) -> forms.Form:
        return forms.form_of(self)

    def is_a(self, *kinds: type) -> bool:
        """Whether it has one of these forms."""
        return isinstance(self.node, forms.kinds_of(kinds))

    @property
    def name(self) -> str | None:
        """That of a variable, a parameter, a keyword, a `def` or a class."""
        found = (getattr(self.node, field, None) for field in ("id", "arg", "name"))
        return next((name for name in found if type(name) is str), None)

    @property
    def literal(self) -> Any:
        """The value of a literal such as `3` or `None`, and else UNKNOWN."""
        return self.node.value if isinstance(self.node, ast.Constant) else UNKNOWN

    @property
    def items(self) -> list[Site] | None:
        """Those of a tuple or list that is written out, with no `*` among them."""
        if not isinstance(self.node, ast.Tuple | ast.List):
            return None
        is_plain = not any(isinstance(node, ast.Starred) for node in self.node.elts)
        return [self.at(node) for node in self.node.elts] if is_plain else None

    @property
    def called(self) -> Site | None:
        """The `f` of `f(x)`."""
        return self.at(self.node.func) if isinstance(self.node, ast.Call) else None

    @property
    def method(self) -> str | None:
        """The "sum" of `x.sum()` or of `jnp.sum(x)`."""
        return getattr(self.node.func, "attr", None) if isinstance(self.node, ast.Call) else None

    @property
    def is_target(self) -> bool:
        """Whether it is assigned to."""
        return isinstance(getattr(self.node, "ctx", None), ast.Store)

    @property
    def line(self) -> int:
        return int(self.node.lineno)

    @property
    def lines(self) -> range:
        """Of a compound statement, only the first."""
        last = (
            self.line if hasattr(self.node, "body") else getattr(self.node, "end_lineno", self.line)
        )
        return range(self.line, last + 1)

    @property
    def code(self) -> str:
        """The source on one line, whole. For example code."""
        return ast.unparse(self.node) if "\n" in self.text else self.text

    def at(self, node: ast.AST) -> Site:
        """Another node of the same source."""
        spend()
        return Site(self.source, node, self.namespace, self.frame, self.closure)

    @property
    def text(self) -> str:
        """The source exactly as written. For edits."""
        return self.source.text_of(self.node)

    @property
    def brief(self) -> str:
        """The source on one line, shortened if it is long. For messages."""
        return shortened(self.code.partition("\n")[0], MAX_QUOTED)

    @property
    def path(self) -> str | None:
        """`a.b['c']`, if the expression is just a name with attributes and simple subscripts."""
        node = self.node
        while isinstance(node, ast.Attribute | ast.Subscript):
            if isinstance(node, ast.Subscript) and not isinstance(
                node.slice, ast.Constant | ast.Name | ast.UnaryOp
            ):
                return None
            node = node.value
        return ast.unparse(self.node) if isinstance(node, ast.Name) else None

    @property
    def where(self) -> str:
        """`train.py:8`"""
        return f"{self.source.label}:{self.node.lineno}"

    @property
    def location(self) -> Location:
        line = self.node.lineno
        text = self.source.lines[line - 1].removeprefix(BOM).rstrip()
        start, end = (at - self.source.offset(line, 0) for at in self.source.extent(self.node))
        return Location(self.source.label, line, text, start, min(end, len(text)))

    @property
    def parent(self) -> Site:
        return self.at(self.source.parents.get(self.node, self.node))

    def enclosing(self, *kinds: type) -> Site | None:
        """The nearest site round this one that has one of these forms."""
        kinds = forms.kinds_of(kinds)
        found = (node for node in self.source.ancestors(self.node) if isinstance(node, kinds))
        return next(map(self.at, found), None)

    @property
    def statement(self) -> Site:
        return self if isinstance(self.node, ast.stmt) else self.enclosing(ast.stmt) or self

    @property
    def function(self) -> Site | None:
        """The `def` or lambda in whose body this is."""
        scopes = self.source.scopes_round(self.node)
        return next((self.at(scope) for scope in scopes if isinstance(scope, FUNCTIONS)), None)

    @property
    def module(self) -> Site:
        """The whole file or cell."""
        return self.at(self.source.tree)

    @property
    def scope(self) -> Site:
        """The function that this is in, or else the module."""
        return self.function or self.module

    @property
    def owner(self) -> Site | None:
        """The `x` of `x.name`."""
        return self.at(self.node.value) if isinstance(self.node, ast.Attribute) else None

    @property
    def is_in_assertion(self) -> bool:
        return isinstance(self.statement.node, ast.Assert)

    @property
    def assigned_value(self) -> Any:
        return self.node.value if isinstance(self.node, ast.Assign | ast.AnnAssign) else None

    def walk(self, *kinds: type) -> Iterator[Site]:
        """This site and those in it that have one of these forms, outermost first."""
        kinds = forms.kinds_of(kinds)
        return (self.at(node) for node in ast.walk(self.node) if isinstance(node, kinds))

    def argument(self, position: int | None, keyword: str | None = None) -> Site | None:
        """The argument of this call that was given at that position or under that keyword."""
        if not isinstance(self.node, ast.Call):
            return None
        given = self.node.args
        if position is not None and position < len(given):
            starred = any(isinstance(arg, ast.Starred) for arg in given[: position + 1])
            return None if starred else self.at(given[position])
        named = (k.value for k in self.node.keywords if keyword and k.arg == keyword)
        return next(map(self.at, named), None)

    @property
    def callee(self) -> Any:
        """The object that this call calls."""
        return self.at(self.node.func).value if isinstance(self.node, ast.Call) else UNKNOWN

    def is_one_of(self, *dotted: str) -> bool:
        """Whether the expression means one of these, such as "numpy.array", by whatever name."""
        value = self.value
        return value is not UNKNOWN and any(value is loaded(name) for name in dotted)

    def calls(self, *dotted: str) -> bool:
        """Whether this is a call of one of these, such as "jax.jit" or "builtins.range"."""
        return isinstance(self.node, ast.Call) and self.at(self.node.func).is_one_of(*dotted)

    @property
    def value(self) -> Any:
        """What the expression is at the time of the error, or UNKNOWN. Nothing is run."""
        if not isinstance(self.node, ast.expr):
            return UNKNOWN
        return evaluate(self.node, self._names())

    @property
    def running_frame(self) -> Frame | None:
        """The frame in flight that runs the function or module round this node."""
        function = self.function
        return self._frame_of(function.node if function else self.source.tree)

    def _frame_of(self, scope: ast.AST) -> Frame | None:
        frame = self.frame
        while frame and not ((frame.is_users or frame is self.frame) and frame.scope is scope):
            frame = frame.caller
        return frame

    def _names(self) -> Mapping[str, Any]:
        layers: list[Any] = []
        closure = self.closure
        scopes = list(self.source.scopes_round(self.node))
        for scope in scopes:
            frame = self._frame_of(scope)
            known = frame.locals if frame else closure
            layers.append({name: known.get(name, UNKNOWN) for name in self.source.bindings(scope)})
            if frame:
                closure = {name: frame.locals.get(name, UNKNOWN) for name in frame.code.co_freevars}
        if not scopes and self.frame and not self.frame.is_function:
            layers.append(self.frame.locals)  # a class body, or `exec` with locals of its own
        return ChainMap(*layers, self.namespace, vars(builtins))  # type: ignore[arg-type]


def part_of_display(site: Site, key: Key) -> Site | None:
    """The item under `key` of a tuple, list or dict that is written out in the source."""
    node = site.node
    if isinstance(node, ast.Tuple | ast.List) and type(key.name) is int:
        plain = not any(isinstance(item, ast.Starred) for item in node.elts)
        if plain and -len(node.elts) <= key.name < len(node.elts):
            return site.at(node.elts[key.name])
    if isinstance(node, ast.Dict) and type(key.name) in (str, int) and not key.is_attribute:
        for written, item in reversed([*zip(node.keys, node.values, strict=True)]):
            if written is None:
                return None  # `**others` may replace it
            if isinstance(written, ast.Constant) and written.value == key.name:
                return site.at(item)
    return None
