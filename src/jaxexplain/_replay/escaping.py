"""Code that the replay does not follow may have changed things. They become unknown."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING

from jaxexplain._replay.facts import (
    ITERATOR,
    MAPPING,
    Entries,
    Fact,
    Function,
    Holder,
    Hop,
    Instance,
    Items,
    Native,
    Unknown,
    Unnamed,
    holder,
    parts,
)
from jaxexplain._replay.scope import Scope
from jaxexplain._source.effects import Effects, effects_of
from jaxexplain._values.objects import is_a
from jaxexplain._values.records import is_users_class

if TYPE_CHECKING:
    from jaxexplain._replay.invocation import Invocation


def may_have_called(at: Invocation, given: Iterable[Hop], code: ast.AST | None = None) -> None:
    """Any of the user's code that these lead to may have run, and `code` in the scope of `at`."""
    reach = _Reach(at, follows_code=True)
    reach.add(hop.fact for hop in given)
    if code is not None:
        reach.add_code(code, at.scope)
    reach.close()
    effects = [each for each, _ in reach.code]
    attributes = {name for each in effects for name in each.attributes}
    is_reflective = any(each.is_reflective for each in effects)
    changes_items = is_reflective or any(each.changes_items for each in effects)
    for held in reach.holders if changes_items or attributes else ():
        if type(held) is Instance:
            forget(at, held, None if is_reflective else attributes)
        elif changes_items:
            forget(at, held)
    for module in reach.modules:
        forget_variables(at, module, attributes & module.variables.keys())
    for each, scope in reach.code:
        for name in each.rebinds:
            forget_variables(at, at.machine.holder_of(name, scope), [name])
        if each.reads & {"exec", "globals"}:
            module = at.machine.holder_of("", scope)
            forget_variables(at, module, [*module.variables])


def may_have_changed(at: Invocation, given: Iterable[Hop], attributes: Iterable[str] = ()) -> None:
    """The lists and dicts in these or, if some are named, those fields of the instances in them."""
    reach, names = _Reach(at, follows_code=False), {*attributes}
    reach.add(hop.fact for hop in given)
    reach.close()
    for held in reach.holders:
        if (type(held) is Instance) == bool(names):
            forget(at, held, names)


def forget(at: Invocation, held: Holder, attributes: set[str] | None = None) -> None:
    """Its contents. Of an instance, only these fields, if any are named."""
    if is_frozen(held):
        return
    at.machine.change(at, held, forgotten(at, held, attributes), attributes)


def forgotten(at: Invocation, held: Holder, attributes: set[str] | None = None) -> Holder:
    inside = [*(hop for _, hop in parts(held)), *filter(None, [getattr(held, "rest", None)])]
    if type(held) is Items:
        return Items(held.cls, [], at.unknown(*inside, is_learnable=False), repeats=True)
    if type(held) is Entries:
        # Its values may still be in it, and be changed through it.
        return Entries({Unnamed(None): at.unknown(*inside, is_learnable=False)}, True, held.cls)
    made = held.copy()
    names = held.fields.keys() if attributes is None else attributes
    lost = {
        name: at.unknown(*filter(None, [held.fields.get(name)]), label=name, is_learnable=False)
        for name in names
        if name in held.fields or (held.cls is not None and is_users_class(held.cls))
    }
    made.fields, made.is_open = held.fields | lost, held.is_open or attributes is None
    made.recipe = None if attributes is None else held.recipe
    made.state = None if held.state == MAPPING else held.state
    return made


def forget_variables(at: Invocation, scope: Scope, names: Iterable[str]) -> None:
    for name in names:
        old = filter(None, [scope.variables.get(name)])
        at.machine.journal.write((scope, name), at.unknown(*old, label=name, is_learnable=False))


def is_frozen(held: Holder) -> bool:
    if type(held) is Instance:
        return held.is_tuple or held.cls is None
    return type(held) is Items and held.cls not in (list, ITERATOR)


class _Reach:
    """All that can be got at from some facts."""

    def __init__(self, at: Invocation, follows_code: bool) -> None:
        self._at, self._follows_code = at, follows_code
        self._pending: list[Fact] = []
        self._seen: dict[int, object] = {}
        self.holders: list[Holder] = []
        self.modules: list[Scope] = []
        self.code: list[tuple[Effects, Scope]] = []

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if id(fact) not in self._seen:
                self._seen[id(fact)] = fact
                self._pending.append(fact)

    def add_code(self, code: ast.AST, scope: Scope) -> None:
        effects = effects_of(code)
        self.code.append((effects, scope))
        found = (self._at.machine.peek(name, scope) for name in sorted(effects.reads))
        self.add(hop.fact for hop in found if hop)

    def close(self) -> None:
        for fact in self._pending:
            self.add(self._inside(fact))
        self._at.machine.steps += len(self._pending) // 4

    def _inside(self, fact: Fact) -> Iterator[Fact]:
        machine = self._at.machine
        if held := holder(fact):
            self.holders.append(held)
            yield from (hop.fact for _, hop in parts(held))
            yield from (hop.fact for hop in [getattr(held, "rest", None)] if hop)
            yield held.cls
        elif type(fact) is Unknown:
            machine.untrusted.update([fact.token] * (not self._follows_code))
            yield from fact.holds
        elif type(fact) is Native:
            yield from (hop.fact for hop in fact.held)
        elif not self._follows_code:
            return
        elif type(fact) is Function:
            self.add_code(fact.node, fact.scope)
            yield from (hop.fact for hop in fact.defaults.values())
        elif type(fact) is ModuleType and (module := machine.modules.get(id(vars(fact)))):
            self.modules.append(module)
            yield from (hop.fact for hop in module.variables.values())
        elif isinstance(fact, type) and is_a(fact, type) and is_users_class(fact):
            yield from fact.__mro__[1:]
            if (body := machine.class_scope(fact)) and body.node:
                self.add_code(body.node, body)
