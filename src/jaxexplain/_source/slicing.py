"""The top-level statements of a script that can bear on one of them."""

from __future__ import annotations

import ast
import functools

from jaxexplain._source.source import Source


@functools.lru_cache(maxsize=16)
def statements_for(source: Source, running: ast.AST) -> list[ast.stmt]:
    """Left out are the assignments to names that nothing else here reads, directly or not."""
    body, route = source.tree.body, {running, *source.ancestors(running)}
    mentions = {node: {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} for node in body}
    bindings = source.bindings(source.tree)
    own = {name for name, nodes in bindings.items() if not isinstance(nodes[0], ast.alias)}
    kept = {node for node in body if node in route or not _only_binds(node)}
    needed = set().union(*(mentions[node] for node in kept))
    is_growing = True
    while is_growing:
        # A call may change what it is given, and what follows the failure judges a repair.
        added = [
            node
            for node in body
            if node not in kept
            and (
                source.names_bound_in(node).keys() & needed
                or (type(node) is ast.Assign and mentions[node] & needed & own)
            )
        ]
        kept.update(added)
        needed = needed.union(*(mentions[node] for node in added))
        is_growing = bool(added)
    return [node for node in body if node in kept]


def _only_binds(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return all(isinstance(target, ast.Name) for target in node.targets)
    return isinstance(node, ast.FunctionDef) and not node.decorator_list
