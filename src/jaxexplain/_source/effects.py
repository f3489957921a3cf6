"""What a piece of code may change, by its text alone."""

from __future__ import annotations

import ast
import functools
from typing import NamedTuple

from jaxexplain._source.source import FUNCTIONS

# The methods of lists, dicts, sets and deques that change their object.
CHANGING = frozenset(
    {"append", "extend", "insert", "remove", "clear", "sort", "reverse", "update", "add"}
    | {"appendleft", "extendleft", "rotate", "discard", "__setitem__", "__delitem__"}
)
# Those that also give a result, and functions that change an argument.
TAKING = frozenset(
    {"pop", "popitem", "popleft", "setdefault", "next", "shuffle", "setitem", "delitem", "iadd"}
    | {"heappush", "heappop", "heapify", "heapreplace", "heappushpop", "insort", "iconcat"}
)
REFLECTIVE = frozenset({"exec", "eval", "globals", "locals", "vars", "setattr", "delattr"})
_CONSTRUCTORS = ("__init__", "__post_init__", "setup")
_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)


class Effects(NamedTuple):
    reads: frozenset[str]
    rebinds: frozenset[str]  # under `global` or `nonlocal`
    attributes: frozenset[str]  # that it stores to, on any object
    changes_items: bool  # of a list or a dict that it did not make
    is_reflective: bool  # whether it may store to a name that the text does not show

    @property
    def are_none(self) -> bool:
        return not (self.rebinds or self.attributes or self.changes_items or self.is_reflective)


@functools.lru_cache(maxsize=2048)
def effects_of(code: ast.AST) -> Effects:
    """Of a function, a class or a statement, with all that is defined in it."""
    nodes = [*ast.walk(code)]
    own = _own_containers(nodes) if isinstance(code, (*FUNCTIONS, ast.ClassDef)) else set()
    new = {each for node in nodes if _is_constructor(node) for each in _stores_to_self(node)}
    attributes, changed = set(), []
    for node in nodes:
        match node:
            case ast.Attribute(attr=name, ctx=ast.Store() | ast.Del()) if node not in new:
                attributes.add(name)
            case ast.Subscript(value=owner, ctx=ast.Store() | ast.Del()):
                changed.append(owner)
            case ast.AugAssign(target=owner, op=op, value=value):
                if isinstance(value, (*_DISPLAYS, ast.Tuple)) or isinstance(op, ast.BitOr):
                    changed.append(owner)
            case ast.Expr(ast.Call(ast.Attribute(owner, name), args)) if name in CHANGING:
                changed += [owner] * (name != "update" or len(args) < 2)
            case ast.Call(ast.Attribute(attr=name) | ast.Name(id=name)) if name in TAKING:
                is_method = isinstance(node.func, ast.Attribute) and name.startswith(
                    ("pop", "setd")
                )
                changed += [getattr(node.func, "value", node)] if is_method else node.args[:1]
    reads = frozenset(node.id for node in nodes if isinstance(node, ast.Name))
    shared = (node.names for node in nodes if isinstance(node, ast.Global | ast.Nonlocal))
    return Effects(
        reads,
        frozenset(name for names in shared for name in names),
        frozenset(attributes),
        any(getattr(each, "id", None) not in own for each in changed),
        bool(reads & REFLECTIVE) or any(getattr(n, "attr", "") == "__dict__" for n in nodes),
    )


def _own_containers(nodes: list[ast.AST]) -> set[str]:
    """The names that are only ever given a list or a dict that is made on the spot."""
    made = {
        node.targets[0]
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.value, _DISPLAYS)
    }
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    others = {n.id for n in stores if n not in made} | {n.arg for n in nodes if type(n) is ast.arg}
    return {n.id for n in stores} - others


def _is_constructor(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name in _CONSTRUCTORS


def _stores_to_self(constructor: ast.AST) -> list[ast.AST]:
    attributes = (node for node in ast.walk(constructor) if isinstance(node, ast.Attribute))
    return [node for node in attributes if getattr(node.value, "id", "") == "self"]
