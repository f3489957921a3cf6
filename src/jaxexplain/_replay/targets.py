"""Assignment in a replay: to a name, an item, a field, or several by unpacking."""

from __future__ import annotations

import ast
from types import ModuleType
from typing import TYPE_CHECKING

from jaxexplain._replay.containers import any_item, item_at, items_of, set_item
from jaxexplain._replay.escaping import forget, may_have_called, may_have_changed
from jaxexplain._replay.facts import Extent, Hop, How, Instance, Items, Refusal, Unknown
from jaxexplain._replay.instances import is_intercepted, set_field
from jaxexplain._replay.invocation import Invocation, here
from jaxexplain._replay.names import module_scope
from jaxexplain._replay.operators import MAX_LISTED
from jaxexplain._replay.scope import Scope
from jaxexplain._values.records import is_users_class

if TYPE_CHECKING:
    from jaxexplain._replay.machine import Machine


def assign(machine: Machine, target: ast.AST, value: Hop, scope: Scope) -> None:
    if type(target) is ast.Name and not machine.changes:
        store_at(machine, target, value, scope)
    else:
        taken = machine.changes.get(target, target)
        machine.at(target, scope, lambda *_: store_at(machine, taken, value, scope))


def store_at(
    machine: Machine,
    target: ast.AST,
    value: Hop,
    scope: Scope,
    owner: Hop | None = None,
    index: Hop | None = None,
) -> None:
    """`owner` and `index` are the parts of the target, if they have been evaluated."""
    named = scope.seen[target] = Hop(value.fact, How.NAMED, target, scope, (value,))
    match target:
        case ast.Name(id=name):
            machine.journal.write((machine.holder_of(name, scope), name), named)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            _unpack(here(machine, target, scope), targets, value)
        case ast.Attribute():
            owner = owner or machine.evaluate(target.value, scope)
            set_attribute(here(machine, target, scope), owner, target.attr, named)
        case ast.Subscript():
            owner = owner or machine.evaluate(target.value, scope)
            index = index or machine.evaluate(target.slice, scope)
            set_item(here(machine, target, scope), owner, index, named)


def set_attribute(
    call: Invocation, owner: Hop, name: str, value: Hop, is_direct: bool = False
) -> None:
    machine, fact, holder = call.machine, owner.fact, None
    if type(fact) is Instance and not is_direct and is_intercepted(fact, name):
        may_have_called(call, [owner, value])
        forget(call, fact, {*fact.fields, name})
    elif type(fact) is Instance:
        set_field(call, fact, name, value)
    elif type(fact) is ModuleType:
        holder = module_scope(machine, vars(fact))
    elif isinstance(fact, type) and is_users_class(fact):
        holder = machine.class_scope(fact)
    elif type(fact) is Unknown:
        may_have_changed(call, [owner], [name])
    if holder:
        machine.journal.write((holder, name), value)


def _unpack(call: Invocation, targets: list[ast.expr], value: Hop) -> None:
    machine, scope = call.machine, call.scope
    star = next((i for i, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    held = items_of(call, value)
    count = held.count
    if count is not None and (count != len(targets) if star is None else count < len(targets) - 1):
        raise Refusal(value, sizes=[Extent(value)])
    for position, target in enumerate(targets):
        at = here(machine, target, scope)
        if type(value.fact) is Unknown and not isinstance(target, ast.Starred):
            item = at.unknown(value, label=position)
        elif star is None or position < star:
            item = item_at(at, value, held, position)
        elif count is None or count > MAX_LISTED:
            item = at.unknown(value, *filter(None, [any_item(at, held)]), label=position)
        elif position > star:
            item = item_at(at, value, held, count - len(targets) + position)
        else:
            rest = [item_at(at, value, held, star + i) for i in range(count - len(targets) + 1)]
            item = at.made(Items(list, rest), value)
        assign(machine, target.value if isinstance(target, ast.Starred) else target, item, scope)
