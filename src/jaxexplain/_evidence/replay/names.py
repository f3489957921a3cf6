"""What a name stands for: in its function, closure or module, by import, or in a cell."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from jaxexplain._evidence.replay.facts import Hop, How, is_known
from jaxexplain._evidence.replay.lifting import lift
from jaxexplain._evidence.replay.reconciling import compare
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._source.source import Source
from jaxexplain._values.objects import loaded
from jaxexplain._values.ownership import is_users_module

if TYPE_CHECKING:
    from jaxexplain._evidence.replay.machine import Machine


def look_up(machine: Machine, name: str, node: Any, scope: Scope) -> Hop:
    holder: Scope | None = scope
    while holder and holder.outer:
        if holder.cls is None or holder is scope:
            if found := holder.variables.get(name):
                return found
            if holder.node and name in holder.source.bindings(holder.node) and holder.cls is None:
                return _imported(machine, name, node, holder) or machine.unknown(node, scope, ())
        holder = holder.outer
    if holder is scope and name in scope.variables:
        return scope.variables[name]
    is_top_level = scope.outer is None and scope.source.encoding is None
    earlier = scope.source if is_top_level else None
    found = global_of(machine, scope.namespace, name, node, scope, earlier)
    return found or machine.unknown(node, scope, ())


def global_of(
    machine: Machine,
    namespace: Mapping[str, Any],
    name: str,
    node: Any,
    scope: Scope,
    before: Source | None = None,
) -> Hop | None:
    """A name of a module. In a notebook, as the cells that ran `before` one left it."""
    module = module_scope(machine, namespace)
    if module and (before is None or module.source is before):
        if found := module.variables.get(name):
            is_finished = module.visit is None
            if not is_finished or _is_current(machine, found, module, name):
                return found
        elif found := _imported(machine, name, node, module):
            return found
    if found := _from_cell(machine, namespace, name, node, before):
        return found
    live = namespace.get(name, vars(builtins).get(name, UNKNOWN))
    return None if live is UNKNOWN else lift(machine, live, node, scope)


def module_scope(machine: Machine, namespace: Mapping[str, Any]) -> Scope | None:
    """The user's module with these globals. Its top level is replayed when it is first needed."""
    is_new = id(namespace) not in machine.modules and is_users_module(namespace)
    if is_new and (source := machine.program.source(namespace["__file__"])):
        _replay_top_level(machine, id(namespace), source, namespace)
    return machine.modules.get(id(namespace))


def _replay_top_level(
    machine: Machine, key: Any, source: Source, namespace: Mapping[str, Any]
) -> Scope:
    scope = machine.modules[key] = machine.open(source, source.tree, namespace)
    outer = machine.is_staging, machine.context
    machine.is_staging, machine.context = False, {}
    # What runs only in a script is either on the live stack, or has nothing to do with it.
    body = [node for node in source.tree.body if not _is_for_script(node)]
    machine.execute(body, scope)
    machine.is_staging, machine.context = outer
    return scope


def _is_for_script(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return True
    return False


def _is_current(machine: Machine, found: Hop, module: Scope, name: str) -> bool:
    """Whether a global is still what its module made it. Other code may have changed it since."""
    key = module.source, name
    if not machine.changes and key not in machine.checked and found.how is not How.SEEN:
        machine.checked.add(key)
        comparison = compare(found, module.namespace.get(name, UNKNOWN))
        machine.program.learned.update(comparison.learned)
        if comparison.wrong or not is_known(found.fact):
            machine.program.stale.add(key)
    return key not in machine.program.stale


def _from_cell(
    machine: Machine, namespace: Mapping[str, Any], name: str, node: Any, before: Source | None
) -> Hop | None:
    if namespace.get("__name__") != "__main__" or "get_ipython" not in namespace:
        return None
    cells = machine.program.cells
    running = machine.modules.get(id(namespace))
    for cell in cells[cells.index(before) + 1 :] if before in cells else cells:
        if name in cell.bindings(cell.tree) and not (running and running.source is cell):
            scope = machine.modules.get(cell) or _replay_top_level(machine, cell, cell, namespace)
            found = scope.variables.get(name)
            if found is None:
                return _imported(machine, name, node, scope)
            later = cells[: cells.index(cell)]
            is_rebound = any(name in each.bindings(each.tree) for each in later)
            return found if is_rebound or _is_current(machine, found, scope, name) else None
    return None


def _imported(machine: Machine, name: str, node: Any, scope: Scope) -> Hop | None:
    """Imports are resolved when they are used, so that no other file is read before."""
    alias = scope.source.bindings(scope.node).get(name, [None])[-1]
    if not isinstance(alias, ast.alias):
        return None
    statement = scope.source.parents[alias]
    if not isinstance(statement, ast.ImportFrom):
        live = sys.modules.get(alias.name if alias.asname else name, UNKNOWN)
    else:
        written = "." * statement.level + (statement.module or "")
        dotted = attempt(importlib.util.resolve_name, written, scope.namespace.get("__package__"))
        module = sys.modules.get(dotted)
        names = vars(module) if type(module) is ModuleType else {}
        if is_users_module(names) and names is not scope.namespace:
            return global_of(machine, names, alias.name, node, scope)
        live = loaded(f"{dotted}.{alias.name}") if module else UNKNOWN
    live = scope.namespace.get(name, live) if scope.outer is None else live
    if live is UNKNOWN:
        return None
    found = scope.variables[name] = lift(machine, live, alias, scope)
    return found
