"""One file or cell: its exact text, its syntax tree, and positions in both."""

from __future__ import annotations

import ast
import contextlib
import functools
import io
import os
import threading
import tokenize
import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice, takewhile
from types import CodeType
from typing import Any
from weakref import WeakValueDictionary

from jaxexplain import _settings
from jaxexplain._patch import split_lines
from jaxexplain._source import cells

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
SCOPES = (*FUNCTIONS, *COMPREHENSIONS)
MAX_BYTES = 1_000_000  # parsing cannot be interrupted, and more would take all of the budget
BOM = "\ufeff"

Span = tuple[int | None, int | None, int | None, int | None]  # as in `co_positions`
_compiling = threading.Lock()
_in_use: WeakValueDictionary[tuple[str, str, str | None], Source] = WeakValueDictionary()


def compiled(code: str | ast.Module, flags: int = 0) -> Any:
    """`compile`, without repeating the warnings that the user has already had."""
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with _compiling, warnings.catch_warnings(action="ignore"):
        # Python 3.11 fails if a finaliser parses something meanwhile, as printing a traceback does.
        with contextlib.suppress(SystemError):
            return compile(code, "<jaxexplain>", "exec", flags, dont_inherit=True)
        return compile(code, "<jaxexplain>", "exec", flags, dont_inherit=True)


def parse(text: str) -> ast.Module | None:
    try:
        tree: ast.Module = compiled(text.removeprefix(BOM), ast.PyCF_ONLY_AST)
    except (SyntaxError, ValueError):
        return None
    return tree


class Source:
    def __init__(self, file: str, text: str, encoding: str | None, tree: ast.Module) -> None:
        self.file = file
        self.text = text  # with its byte order mark and line endings
        self.encoding = encoding  # None if it is not on disk
        self.tree = tree
        self.lines = split_lines(text)
        self._line_starts = [0, *accumulate(map(len, self.lines))]
        self._mentions: dict[str, dict[ast.AST | None, list[ast.Name]]] = {}
        self._stores: dict[tuple[ast.AST, str], list[ast.AST]] = {}
        self._bound_in: dict[ast.AST, dict[str, ast.AST]] = {}
        self._bindings: dict[ast.AST, dict[str, list[ast.AST]]] = {}

    @staticmethod
    def of(filename: str, mentioning: str = "") -> Source | None:
        if (text := cells.text_in_memory(filename)) is not None:
            return Source.of_text(filename, text) if mentioning in text else None
        try:
            with open(filename, "rb") as file:
                data = file.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES:
                return None
            encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
            text = data.decode(encoding)
            return (
                _parsed(os.path.realpath(filename), text, encoding) if mentioning in text else None
            )
        except (OSError, SyntaxError, ValueError):
            return None

    @staticmethod
    def of_text(name: str, text: str) -> Source | None:
        return _parsed(name, text, None)

    @property
    def label(self) -> str:
        if self.encoding is None:
            number = cells.cell_number(self.text)
            return f"Cell In[{number}]" if number else self.file
        return self.file.removeprefix(os.path.join(os.path.realpath(_settings.root), ""))

    def offset(self, line: int, byte_column: int) -> int:
        """The index in `text` of a position in the tree, which counts UTF-8 bytes."""
        if line > len(self.lines):
            return len(self.text)
        mark = int(line == 1 and self.text.startswith(BOM))
        before = self.lines[line - 1][mark:].encode()[:byte_column]
        return self._line_starts[line - 1] + mark + len(before.decode(errors="ignore"))

    def extent(self, node: Any) -> tuple[int, int]:
        return (
            self.offset(node.lineno, node.col_offset),
            self.offset(node.end_lineno, node.end_col_offset),
        )

    def text_of(self, node: ast.AST) -> str:
        start, end = self.extent(node)
        return self.text[start:end]

    @cached_property
    def strings(self) -> list[ast.expr]:
        """The literals of text and bytes. An f-string counts as one."""
        found: list[ast.expr] = []
        pending: list[ast.AST] = [self.tree]
        for node in pending:
            is_literal = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
            if isinstance(node, ast.expr) and (is_literal or isinstance(node, ast.JoinedStr)):
                found.append(node)
            else:
                pending += ast.iter_child_nodes(node)
        return found

    @cached_property
    def spellings(self) -> dict[str, list[ast.expr]]:
        """Each string as it is written, and as `ast.unparse` writes it."""
        found: dict[str, list[ast.expr]] = {}
        for node in self.strings:
            unparsed = repr(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
            for spelling in {self.text_of(node), unparsed}:
                found.setdefault(spelling, []).append(node)
        return found

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.AST | None:
        return next((each for each in self.ancestors(node) if isinstance(each, ast.stmt)), None)

    def block_of(self, statement: ast.AST) -> list[Any]:
        """The statements of the block that one is in."""
        holder = self.parents.get(statement)
        blocks = (getattr(holder, name, None) for name in ("body", "orelse", "finalbody"))
        return next((b for b in blocks if isinstance(b, list) and statement in b), [statement])

    def scopes_round(self, node: ast.AST) -> Iterator[ast.AST]:
        """The functions and comprehensions whose names `node` sees, innermost first."""
        inner = None
        for ancestor in self.ancestors(node):
            if isinstance(ancestor, FUNCTIONS):
                if (
                    isinstance(node, ast.stmt) or node is ancestor.body
                ):  # decorators, defaults and a first iterable are outside
                    yield ancestor
            elif isinstance(ancestor, COMPREHENSIONS) and inner is not ancestor.generators[0].iter:
                yield ancestor
            inner, node = node, ancestor

    def bindings(self, scope: ast.AST) -> dict[str, list[ast.AST]]:
        """For each name of a scope, the nodes that bind it, in the order of the text."""
        if scope not in self._bindings:
            found: dict[str, list[ast.AST]] = {}
            shared: list[str] = []
            for node in own_nodes(scope):
                if isinstance(node, ast.Global | ast.Nonlocal) and scope is not self.tree:
                    shared += node.names
                elif name := _name_bound_by(node):
                    found.setdefault(name, []).append(node)
            self._bindings[scope] = {k: v for k, v in found.items() if k not in shared}
        return self._bindings[scope]

    def scope_of(self, name: ast.Name) -> ast.AST | None:
        """The function, comprehension or module whose variable a name is."""
        scopes = (*self.scopes_round(name), self.tree)
        return next((scope for scope in scopes if name.id in self.bindings(scope)), None)

    def mentions(self, scope: ast.AST, name: str) -> list[ast.Name]:
        """The names in the text that are this variable."""
        if name not in self._mentions:
            by_scope: dict[ast.AST | None, list[ast.Name]] = {}
            for node in self.names.get(name, ()):
                by_scope.setdefault(self.scope_of(node), []).append(node)
            self._mentions[name] = by_scope
        return self._mentions[name].get(scope, [])

    def stores(self, scope: ast.AST, name: str) -> list[ast.AST]:
        """The nodes that bind a variable, also those under `global` or `nonlocal`."""
        if (scope, name) not in self._stores:
            stored = (node for node in self.mentions(scope, name) if type(node.ctx) is ast.Store)
            self._stores[scope, name] = [*dict.fromkeys([*self.bindings(scope)[name], *stored])]
        return self._stores[scope, name]

    @cached_property
    def names(self) -> dict[str, list[ast.Name]]:
        return self._by_word(ast.Name, "id")

    @cached_property
    def attributes(self) -> dict[str, list[ast.Attribute]]:
        return self._by_word(ast.Attribute, "attr")

    def _by_word(self, kind: type, field: str) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        nodes: list[Any] = [node for node in self.parents if type(node) is kind]
        for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            found.setdefault(getattr(node, field), []).append(node)
        return found

    def names_bound_in(self, node: ast.AST) -> dict[str, ast.AST]:
        """The names that a statement or a target binds in its scope, each with one such node."""
        if node not in self._bound_in:
            is_scope = isinstance(node, (*SCOPES, ast.ClassDef))
            nodes = [node] if is_scope else [node, *own_nodes(node)]
            found = ((_name_bound_by(each), each) for each in nodes if type(each) is not ast.alias)
            self._bound_in[node] = {name: each for name, each in found if name}
        return self._bound_in[node]

    def jumps_out_of(self, node: ast.AST) -> list[type]:
        """Which of `return`, `break` and `continue` may leave a statement."""
        is_scope = isinstance(node, (*SCOPES, ast.ClassDef))
        found: dict[type, None] = {}
        for each in () if is_scope else (node, *own_nodes(node)):
            if isinstance(each, ast.Return | ast.Break | ast.Continue):
                inner = takewhile(
                    lambda outer: outer is not self.parents.get(node), self.ancestors(each)
                )
                is_caught = any(isinstance(outer, ast.For | ast.While) for outer in inner)
                found |= {type(each): None} if type(each) is ast.Return or not is_caught else {}
        return [*found]

    def is_generator(self, function: ast.AST) -> bool:
        return function in self._generators

    @cached_property
    def _generators(self) -> set[ast.AST | None]:
        yields = (node for node in self.parents if isinstance(node, ast.Yield | ast.YieldFrom))
        return {next(self.scopes_round(node), None) for node in yields}

    @cached_property
    def _by_end(self) -> dict[tuple[int | None, int | None], list[Any]]:
        found: dict[tuple[int | None, int | None], list[Any]] = {}
        for node in self.parents:
            if isinstance(node, ast.expr | ast.stmt):
                found.setdefault((node.end_lineno, node.end_col_offset), []).append(node)
        return found

    def node_at(self, span: Span) -> ast.AST | None:
        """The innermost node with exactly this span. None also if the file has since changed."""
        line, end_line, column, end_column = span
        ending = self._by_end.get((end_line, end_column), [])
        exact = [node for node in ending if (node.lineno, node.col_offset) == (line, column)]
        # Python starts a method call that is split over lines at the method's name.
        split = [node for node in ending if node.lineno < (line or 0) == _name_line(node)]
        found: list[ast.AST] = exact or split
        return found[-1] if found else None

    def definition_of(self, code: CodeType) -> ast.AST | None:
        """The `def`, lambda or comprehension that was compiled to `code`."""
        found = self._scopes_by_start.get((code.co_firstlineno, code.co_name), [])
        if len(found) > 1:  # on one line: take the innermost that holds all of the instructions
            starts = [(a, c) for a, _, c, d in code.co_positions() if a and c is not None and d]
            found = [
                node
                for node in found
                if all(
                    (node.lineno, node.col_offset) <= start < (node.end_lineno, node.end_col_offset)
                    for start in starts
                )
            ]
        return found[-1] if found else None

    @cached_property
    def _scopes_by_start(self) -> dict[tuple[int, str], list[Any]]:
        found: dict[tuple[int, str], list[Any]] = {}
        for node in self.parents:
            if isinstance(node, SCOPES):
                kind = "genexpr" if isinstance(node, ast.GeneratorExp) else type(node).__name__
                name = getattr(node, "name", f"<{kind.lower()}>")
                found.setdefault((first_line(node), name), []).append(node)
        return found


@functools.lru_cache(maxsize=64)
def _parsed(file: str, text: str, encoding: str | None) -> Source | None:
    """While a source is in use it is the only one of its file, since nodes are told by identity."""
    source = _in_use.get((file, text, encoding))
    if source is None and (tree := parse(text)):
        source = _in_use[file, text, encoding] = Source(file, text, encoding, tree)
    return source


def sources_in_use() -> list[Source]:
    return list(_in_use.values())


def first_line(node: Any) -> int:
    """The line on which a statement starts, decorators included."""
    line: int = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return line


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, class or module in the order of the text, less those nested."""
    pending = list(ast.iter_child_nodes(scope))[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*SCOPES, ast.ClassDef)):
            pending += list(ast.iter_child_nodes(node))[::-1]


def _name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return name
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
        case ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
    return None


def _name_line(node: ast.AST) -> int | None:
    target = node.func if isinstance(node, ast.Call) else node
    return target.end_lineno if isinstance(target, ast.Attribute) else None


def lines_of(filename: str, first: int, last: int) -> str:
    """Without parsing the file."""
    if (text := cells.text_in_memory(filename)) is not None:
        return "".join(split_lines(text)[first - 1 : last])
    with tokenize.open(filename) as file:
        return "".join(islice(file, first - 1, last))
