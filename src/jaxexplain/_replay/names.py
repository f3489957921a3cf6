"""What a name stands for: in its function, closure or module, by import, or in a cell."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import sys
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._replay.comparing import compare
from jaxexplain._replay.facts import Hop, How, is_known
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.scope import Namespace, Scope
from jaxexplain._source.cells import has_finished
from jaxexplain._source.source import Source
from jaxexplain._values.objects import is_a, loaded
from jaxexplain._values.ownership import is_users_module

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine


def look_up(machine: Machine, name: str, node: ast.AST, scope: Scope) -> Hop:
    holder = _local_holder(name, scope)
    if holder and (found := holder.variables.get(name) or imported(machine, name, node, holder)):
        return found
    if holder:
        return machine.unknown(node, scope, (), is_learnable=False)
    if scope.outer is None and name in scope.variables:
        return scope.variables[name]
    is_cell = scope.outer is None and scope.source.encoding is None
    found = global_of(
        machine, scope.namespace, name, node, scope, scope.source if is_cell else None
    )
    return found or machine.unknown(node, scope, ())


def peek(machine: Machine, name: str, scope: Scope) -> Hop | None:
    """The value of a name, unless it is a library's or is not set yet."""
    if holder := _local_holder(name, scope):
        return holder.variables.get(name)
    live = scope.namespace.get(name)
    if name not in scope.namespace or (
        type(live) is ModuleType and not is_users_module(vars(live))
    ):
        return None
    return scope.variables.get(name) or global_of(machine, scope.namespace, name, None, scope)


def _local_holder(name: str, scope: Scope) -> Scope | None:
    holder = scope
    while holder.outer:
        if holder.cls is None and holder.node and name in holder.source.bindings(holder.node):
            return holder
        if name in holder.variables and (holder.cls is None or holder is scope):
            return holder
        holder = holder.outer
    return None


def holder_of(machine: Machine, name: str, scope: Scope) -> Scope:
    """The scope that a name is stored in, which `global` and `nonlocal` make an outer one."""
    if scope.outer is None or scope.cls is not None:
        return scope
    if holder := _local_holder(name, scope):
        return holder
    while scope.outer:
        scope = scope.outer
    return module_scope(machine, scope.namespace) or scope


def global_of(
    machine: Machine,
    namespace: Namespace,
    name: str,
    node: ast.AST | None,
    scope: Scope,
    before: Source | None = None,
) -> Hop | None:
    """A name of a module. In a notebook, as the cells that ran `before` one left it."""
    module, found = module_scope(machine, namespace), None
    if module and (before is None or module.source is before):
        if (found := module.variables.get(name)) and module.activation is None:
            return _if_current(machine, found, module, name, node, scope)
        found = found or imported(machine, name, node, module)
    found = found or _from_cell(machine, namespace, name, node, scope, before)
    live = namespace.get(name, vars(builtins).get(name, UNKNOWN))
    return found or (None if live is UNKNOWN else lift(machine, live, node, scope))


def module_scope(machine: Machine, namespace: Namespace) -> Scope | None:
    """The user's module with these globals. Its top level is replayed when it is first needed."""
    is_new = id(namespace) not in machine.modules and is_users_module(namespace)
    if is_new and (source := machine.program.source(str(namespace["__file__"]))):
        _replay_top_level(machine, id(namespace), source, namespace)
    return machine.modules.get(id(namespace))


def _replay_top_level(
    machine: Machine, key: int | Source, source: Source, namespace: Namespace
) -> Scope:
    with machine.beforehand():
        scope = machine.modules[key] = machine.open(source, source.tree, namespace)
        # What runs only in a script is either on the live stack, or has nothing to do with it.
        is_cell = source.encoding is None
        machine.execute([n for n in source.tree.body if is_cell or not _is_for_script(n)], scope)
    return scope


def _is_for_script(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return True
    return False


def _if_current(
    machine: Machine, found: Hop, module: Scope, name: str, node: ast.AST | None, reader: Scope
) -> Hop:
    """A global of code that has finished. If it has changed since, nobody knows when."""
    key, live = (module.source, name), module.namespace.get(name, UNKNOWN)
    if found.scope is not module or found.how is How.SEEN or live is UNKNOWN:
        return found
    if not is_known(found.fact):
        return lift(machine, live, found.node, module, (found,))
    if not machine.changes and key not in machine.checked:
        machine.checked.add(key)
        if compare(found, live).wrong:
            machine.program.stale.add(key)
    if key not in machine.program.stale:
        return found
    if cell := _finished_cell(machine, reader):
        cells = machine.program.cells
        between = cells[
            cells.index(cell) + 1 : cells.index(module.source) if module.source in cells else None
        ]
        if not any(name in each.text for each in between):
            return found
    elif machine.follower.is_innermost(reader) or reader.outer is None or _is_registry(live):
        return lift(machine, live, node, reader)
    return machine.unknown(node, reader, (), is_learnable=False)


def _finished_cell(machine: Machine, reader: Scope) -> Source | None:
    """The earlier cell of a notebook in whose run a name is read."""
    while reader.caller:
        reader = reader.caller
    is_finished = reader.outer is None and reader.activation is None
    return reader.source if is_finished and reader.source in machine.program.cells else None


def _is_registry(live: object) -> bool:
    """A dict of classes or functions, which is filled while modules are imported."""
    return type(live) is dict and all(is_a(each, type, FunctionType) for each in live.values())


def _from_cell(
    machine: Machine,
    namespace: Namespace,
    name: str,
    node: ast.AST | None,
    reader: Scope,
    before: Source | None,
) -> Hop | None:
    if namespace.get("__name__") != "__main__" or "get_ipython" not in namespace:
        return None
    cells, running = machine.program.cells, machine.modules.get(id(namespace))
    binding = [cell for cell in cells if name in cell.bindings(cell.tree)]
    earlier = cells[cells.index(before) + 1 :] if before and before in cells else cells
    left = [c for c in binding if c in earlier and not (running and running.source is c)]
    if not left:
        return None
    cell, stores = left[0], sum(len(each.bindings(each.tree)[name]) for each in left)
    # A cell may have died before it got to its assignment.
    if stores > 1 and not has_finished(cell.text):
        return None
    scope = machine.modules.get(cell) or _replay_top_level(machine, cell, cell, namespace)
    found = scope.variables.get(name)
    if found is None:
        return imported(machine, name, node, scope)
    return (
        found if cell is not binding[0] else _if_current(machine, found, scope, name, node, reader)
    )


def imported(machine: Machine, name: str, node: ast.AST | None, scope: Scope) -> Hop | None:
    """Imports are resolved when they are used, so that no other file is read before."""
    stores = scope.source.bindings(scope.node).get(name, []) if scope.node else []
    aliases = [each for each in stores if isinstance(each, ast.alias)]
    if len(aliases) != 1:
        return None
    alias, statement = aliases[0], scope.source.parents[aliases[0]]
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
    live = scope.namespace.get(name, live) if scope.outer is None and not stores[1:] else live
    if live is UNKNOWN:
        return None
    found = lift(machine, live, alias, scope)
    scope.variables |= {} if stores[1:] else {name: found}
    return found
