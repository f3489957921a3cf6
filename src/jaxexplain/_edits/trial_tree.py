"""Edits as changes to the syntax tree, so that a replay can try them out."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from jaxexplain._edits.names import REFERENCE
from jaxexplain._edits.operations import Edit
from jaxexplain._source.rewrites import Rewrite, kept, reference
from jaxexplain._source.source import FUNCTIONS, Source, first_line, parse

_DOT = "\N{MIDDLE DOT}"  # Python takes it as a part of a name, so a reference parses as one


class _Reshaped(Exception):
    """Statements were added or removed, or a definition changed."""


def rewrite_for(edits: Sequence[Edit], running: Iterable[ast.AST]) -> Rewrite | None:
    """The fewest nodes to replace. None unless each node that is `running` would still be run."""
    source = edits[0].site.source
    by_statement: dict[ast.stmt, list[Edit]] = {}
    for edit in dict.fromkeys(edits):
        statement = next((s for s in source.tree.body if _holds(source, s, edit)), None)
        if statement is None:
            return None
        by_statement.setdefault(statement, []).append(edit)
    rewrite: Rewrite = {}
    for statement, own in by_statement.items():
        tree = parse(_edited(source, statement, own))
        try:
            pairs = _differences([statement], tree and tree.body)
        except _Reshaped:
            return None
        rewrite |= {old: _on_old_nodes(new, old) for old, new in pairs}
    lost = {node for old in rewrite for node in ast.walk(old) if node is not old}
    lost -= {node for new in rewrite.values() for node in ast.walk(new)}
    return None if lost.intersection(running) else rewrite


def _span(source: Source, statement: ast.stmt) -> tuple[int, int]:
    start, end = source.extent(statement)
    is_decorated = first_line(statement) < statement.lineno
    return source.offset(first_line(statement), 0) if is_decorated else start, end


def _holds(source: Source, statement: ast.stmt, edit: Edit) -> bool:
    start, end = _span(source, statement)
    return start <= edit.start and edit.end <= end


def _edited(source: Source, statement: ast.stmt, edits: list[Edit]) -> str:
    done, end = _span(source, statement)
    pieces = []
    for edit in sorted(edits, key=lambda each: (each.start, each.end)):
        text = REFERENCE.sub(lambda match: match[1].replace(".", _DOT) + _DOT, edit.text)
        pieces += [source.text[done : edit.start], text]
        done = edit.end
    return "".join(pieces) + source.text[done:end]


def _differences(old: Any, new: Any) -> list[tuple[ast.AST, ast.AST]]:
    try:
        return _differences_within(old, new)
    except _Reshaped:
        is_simple = isinstance(old, ast.stmt) and not hasattr(old, "body")
        if not (is_simple or isinstance(old, ast.expr)) or isinstance(old, FUNCTIONS):
            raise
        return [(old, new)]


def _differences_within(old: Any, new: Any) -> list[tuple[ast.AST, ast.AST]]:
    if type(old) is not type(new):
        raise _Reshaped
    if isinstance(old, list):
        if len(old) != len(new):
            raise _Reshaped
        children = [*zip(old, new, strict=True)]
    elif isinstance(old, ast.AST):
        children = [(value, getattr(new, field)) for field, value in ast.iter_fields(old)]
    elif old == new:
        return []
    else:
        raise _Reshaped
    pairs = [pair for a, b in children for pair in _differences(a, b)]
    if pairs and isinstance(old, ast.Call | ast.Attribute | ast.Subscript | ast.BinOp):
        shown = ast.dump(old)
        if any(ast.dump(inner) == shown for inner in [*ast.walk(new)][1:]):
            raise _Reshaped  # `f(x)` is wrapped as `g(f(x))`, and `f` has not become `g`
    if len(pairs) > 1 and isinstance(old, ast.Call | ast.Tuple):
        raise _Reshaped  # so that items which trade places keep their nodes
    return pairs


def _on_old_nodes(new: ast.AST, old: ast.AST) -> ast.AST:
    """With the user's own nodes for the parts that are the same, since a replay knows those."""
    parts = [node for node in ast.walk(old) if isinstance(node, ast.expr)]
    same = {ast.dump(node): node for node in reversed(parts)}

    class Reusing(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.Name) and node.id.endswith(_DOT):
                return reference(node.id[:-1].replace(_DOT, "."))
            found = same.get(ast.dump(node))
            return self.generic_visit(node) if not found else kept(old) if found is old else found

    made = Reusing().visit(new)
    vars(made).setdefault("original", old)
    return made
