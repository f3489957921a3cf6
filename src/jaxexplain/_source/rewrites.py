"""A change to the user's syntax tree that has not been made, for a replay to try out."""

from __future__ import annotations

import ast
import copy

Rewrite = dict[ast.AST, ast.AST]
"""Nodes, and those to take their place."""


class Reference(ast.expr):
    """A library's name, such as "jax.vmap", however the file would spell it."""

    _fields = ()
    dotted: str


def reference(dotted: str) -> Reference:
    made = Reference()
    made.dotted = dotted
    return made


def kept(node: ast.AST) -> ast.AST:
    """A copy of a node to put inside its own replacement, where it is not replaced again."""
    twin = copy.copy(node)
    vars(twin)["original"] = node
    return twin


def original_of(node: ast.AST) -> ast.AST:
    """The node of the user's that one stands for."""
    found: ast.AST = vars(node).get("original", node)
    return found
