"""Items, attributes and iteration in a replay, for every kind of value."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from jaxexplain._evidence.replay import arrays
from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    JAX,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    Refusal,
    Unknown,
    number,
    part,
)
from jaxexplain._evidence.replay.instances import (
    Super,
    attribute_of,
    class_attribute_of,
    picked,
    special,
)
from jaxexplain._evidence.replay.invocation import MODELS, Invocation
from jaxexplain._evidence.replay.lifting import MAX_DEPTH, bound, lift
from jaxexplain._evidence.replay.names import global_of
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.operations.table import NotKnown, derived
from jaxexplain._values.objects import attribute, defines, is_a
from jaxexplain._values.ownership import (
    BUILT_ON_JAX,
    JAX_PACKAGES,
    is_users_module,
    package_named_in,
)
from jaxexplain._values.records import is_users_class
from jaxexplain._values.trees import Key

ITERATOR = type(iter(()))


def get_attribute(call: Invocation, owner: Hop, name: str) -> Hop:
    fact = owner.fact
    cls = type(fact)
    if cls is ModuleType:
        return _of_module(call, owner, name)
    if cls is Instance:
        return attribute_of(call, owner, name)
    if cls is Array:
        return arrays.attribute_of(call, owner, name)
    if cls is Super:
        return attribute_of(call, fact.receiver, name, after=fact.after)
    if cls in (Items, Entries) or cls in CONSTANTS:
        real = cls if cls in CONSTANTS else fact.cls
        table = "builtins.dict" if cls is Entries else f"builtins.{real.__name__}"
        if run := MODELS.get(f"{table}.{name}"):
            return call.made(bound(call.made(Native(name, run), owner), owner), owner)
        # An iterator may stand for a library's object, such as a progress bar.
        if real.__module__ == "builtins" and real is not ITERATOR and not hasattr(real, name):
            raise Refusal(owner)
    elif is_a(fact, type) and is_users_class(fact):
        return class_attribute_of(call, owner, name)
    elif cls is Function and name[0] != "_" and not fact.node.__dict__.get("decorator_list"):
        raise Refusal(owner)
    elif cls not in (Unknown, Function, Native) and (live := attribute(fact, name)) is not UNKNOWN:
        return lift(call.machine, live, call.node, call.scope)
    return call.unknown(owner, label=name)


def _of_module(call: Invocation, owner: Hop, name: str) -> Hop:
    names, fixed = vars(owner.fact), call.machine.program.fixed
    if (id(names), name) in fixed:
        return Hop(fixed[id(names), name], How.SEEN, call.node, call.scope)
    if is_users_module(names):
        found = global_of(call.machine, names, name, call.node, call.scope)
        return call.made(found.fact, found, how=How.READ) if found else call.unknown(owner)
    if name not in names:
        return call.unknown(owner, label=name)
    # Through such an object as `pytest.mark`, a whole program's state can be reached.
    depth = MAX_DEPTH if package_named_in(names) in (*JAX_PACKAGES, *BUILT_ON_JAX) else 1
    found = lift(call.machine, names[name], call.node, call.scope, depth=depth)
    if found.fact is names[name]:
        fixed[id(names), name] = found.fact
    return found


def get_item(call: Invocation, owner: Hop, index: Hop) -> Hop:
    fact, key = owner.fact, index.fact
    cls = type(fact)
    if cls is Array:
        return arrays.item_of(call, owner, index)
    if cls is Instance and not fact.is_tuple:
        return special(call, owner, "__getitem__", index)
    if cls is Entries:
        if type(key) in CONSTANTS and key in fact.entries:
            return picked(call, owner, Key(key), fact.entries[key])
        is_unhashable = type(key) is Entries or (type(key) is Array and key.library is JAX)
        if is_unhashable or (type(key) in CONSTANTS and not fact.is_open):
            raise Refusal(owner, index)
    elif cls in (Items, Instance):
        return _from_sequence(call, owner, index)
    elif _has_no_items(fact):
        raise Refusal(owner)
    return call.unknown(owner, index)


def _has_no_items(fact: Any) -> bool:
    return type(fact) in (Function, Native, *CONSTANTS - {str, bytes})


def _from_sequence(call: Invocation, owner: Hop, index: Hop) -> Hop:
    held, key = items_of(call, owner), index.fact
    if held.cls is ITERATOR or type(key) in (str, float, Entries, Items, type(None)):
        raise Refusal(owner, index)
    if type(key) is int:
        item = part(held, Key(key))
        if item is None and held.count is not None:
            raise Refusal(owner, index)
        if item and (key >= 0 or held.count is not None or held.repeats):
            return Hop(item.fact, How.PICKED, call.node, call.scope, (item, owner, index), Key(key))
    elif type(key) is Array and (key.traced or key.type.shape):
        raise Refusal(owner, index)
    elif type(key) is slice and held.count is not None and held.count < 10_000:
        bounds = [bound and bound.fact for bound in (key.start, key.stop, key.step)]
        if all(bound is None or type(bound) is int for bound in bounds) and bounds[2] != 0:
            chosen = range(held.count)[slice(*bounds)]
            items = [
                Hop(item.fact, How.PICKED, call.node, call.scope, (item, owner, index), Key(at))
                for at in chosen[: len(held.items)]
                if (item := held.item(at))
            ]
            count = derived(len(chosen), [held.count])
            return call.made(Items(held.cls, items, count, held.repeats), owner, index)
    elif held.repeats and held.items and type(key) is Array and held.cls is not range:
        return picked(call, owner, Key(0), held.items[-1])
    return call.unknown(owner, index)


def items_of(call: Invocation, hop: Hop) -> Items:
    """What a loop over a value gets."""
    fact = hop.fact
    cls = type(fact)
    if cls is Items:
        return fact  # type: ignore[no-any-return]
    if cls is Array:
        return arrays.rows_of(call, hop)
    if cls is Entries:
        keys = [call.made(key, hop) for key in fact.entries]
        return Items(ITERATOR, keys, None if fact.is_open else len(keys))
    if cls is Instance and fact.is_tuple:
        return Items(tuple, [*fact.fields.values()])
    if cls is Instance and defines(fact.cls, "__iter__"):
        made = special(call, hop, "__iter__")
        if type(made.fact) is Items:
            return made.fact
        if type(made.fact) is Instance and defines(made.fact.cls, "__next__"):
            return Items(ITERATOR, [special(call, made, "__next__")], None, repeats=True)
    elif (
        cls is Instance
        and fact.cls
        and is_users_class(fact.cls)
        and defines(fact.cls, "__getitem__")
    ):
        item = special(call, hop, "__getitem__", call.made(number(int), hop))
        return Items(ITERATOR, [item], None, repeats=True)
    elif _has_no_items(fact) or (
        cls is Instance and fact.cls is not None and not defines(fact.cls, "__getitem__")
    ):
        raise Refusal(hop)
    return Items(ITERATOR, [call.unknown(hop, label="item")], None, repeats=True)


def item_at(call: Invocation, container: Hop, held: Items, index: int) -> Hop:
    """One of `items_of(container)`."""
    item = held.item(index)
    if item is None:
        return call.unknown(container, label=index)
    return picked(call, container, Key(index), item)


def set_item(call: Invocation, owner: Hop, index: Hop, value: Hop) -> None:
    fact, key = owner.fact, index.fact
    if type(fact) is Array:
        arrays.store_into(call, owner, index, value)
    elif type(fact) is Entries and type(key) in CONSTANTS:
        fact.entries[key] = value
    elif type(fact) is Entries:
        fact.is_open = True
    elif type(fact) is Items:
        if fact.cls is not list:
            raise Refusal(owner)
        if type(key) is int and fact.is_whole and -len(fact.items) <= key < len(fact.items):
            fact.items[key] = value
        else:
            fact.items, fact.count = [call.unknown(owner, value)], None


def length_of(call: Invocation, hop: Hop) -> Any:
    fact = hop.fact
    if type(fact) is Array:
        return arrays.size_hop(call, hop, arrays.rows_of(call, hop).count or 0)
    if type(fact) is Instance and not fact.is_tuple:
        return special(call, hop, "__len__")
    if type(fact) is str:
        return len(fact)
    if type(fact) is Items and fact.cls is ITERATOR:
        raise Refusal(hop)
    count = items_of(call, hop).count
    if count is None:
        raise NotKnown
    return arrays.size_hop(call, hop, count)
