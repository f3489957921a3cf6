"""Items, attributes and iteration in a replay, for every kind of value."""

from __future__ import annotations

import ast
import enum
import operator
from types import ModuleType

from jaxexplain._guard import UNKNOWN
from jaxexplain._replay import arrays
from jaxexplain._replay.escaping import forget, may_have_called, may_have_changed
from jaxexplain._replay.facts import (
    CONSTANTS,
    ITERATOR,
    Array,
    Entries,
    Extent,
    Fact,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Library,
    Native,
    NotKnown,
    Refusal,
    Slice,
    Super,
    Unknown,
    class_of,
    held_by,
    holder,
    number,
    part,
    stamp,
    with_part,
)
from jaxexplain._replay.instances import attribute_of, class_attribute_of, picked, special
from jaxexplain._replay.invocation import MODELS, Invocation
from jaxexplain._replay.joining import Joiner
from jaxexplain._replay.lifting import MAX_DEPTH, bound, lift
from jaxexplain._replay.names import global_of
from jaxexplain._replay.operators import MAX_LISTED, chained, computed, defines_own
from jaxexplain._replay.questions import applied, encoded, pending
from jaxexplain._source.effects import CHANGING, TAKING
from jaxexplain._values.objects import attribute, defines
from jaxexplain._values.ownership import (
    BUILT_ON_JAX,
    JAX_PACKAGES,
    is_users_module,
    package_named_in,
)
from jaxexplain._values.records import is_users_class
from jaxexplain._values.trees import Key

MAX_ENTRIES = 200


def get_attribute(call: Invocation, owner: Hop, name: str) -> Hop:
    fact = owner.fact
    if type(fact) is ModuleType:
        return _of_module(call, owner, vars(fact), name)
    if type(fact) is Instance:
        return attribute_of(call, owner, fact, name)
    if type(fact) is Array:
        return arrays.attribute_of(call, owner, fact, name)
    if type(fact) is Super and type(fact.receiver.fact) is Instance:
        return attribute_of(call, fact.receiver, fact.receiver.fact, name, after=fact.after)
    if type(fact) is Items or type(fact) is Entries or type(fact) in CONSTANTS:
        real = fact.cls if type(fact) is Items or type(fact) is Entries else type(fact)
        if real.__module__ == "builtins" and (
            run := MODELS.get(f"builtins.{real.__name__}.{name}")
        ):
            return call.made(bound(call.made(Native(name, run), owner), owner), owner)
        # An iterator may stand for a library's object, such as a progress bar.
        if real.__module__ == "builtins" and real is not ITERATOR and not hasattr(real, name):
            raise Refusal(owner)
    elif isinstance(fact, type) and is_users_class(fact) and not issubclass(fact, enum.Enum):
        return class_attribute_of(call, owner, fact, name)
    elif type(fact) is Function:
        stores = (each.ctx for each in fact.scope.source.attributes.get(name, ()))
        is_set = any(type(each) is ast.Store for each in stores)
        if name[0] != "_" and not is_set and not getattr(fact.node, "decorator_list", None):
            raise Refusal(owner)
    elif type(fact) not in (Unknown, Native) and (live := attribute(fact, name)) is not UNKNOWN:
        return lift(call.machine, live, call.node, call.scope)
    if name in CHANGING or name in TAKING:
        return call.native(name, lambda inner: _changed(inner, owner), owner)
    return call.unknown(owner, label=name)


def _changed(call: Invocation, owner: Hop) -> Hop:
    """A method that has the name of one which changes a list or a dict."""
    is_optimisers = call.callee.fact.name == "update" and len(call.args) > 1  # type: ignore[union-attr]
    may_have_changed(call, [] if is_optimisers else [owner])
    raise NotKnown


def _of_module(call: Invocation, owner: Hop, names: dict[str, object], name: str) -> Hop:
    fixed = call.machine.program.fixed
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
    if type(fact) is Array:
        return arrays.item_of(call, owner, fact, index)
    if type(fact) is Instance and fact.recipe and fact.cls is None:
        return pending(call, applied(operator.getitem, encoded(owner), encoded(index)))
    if type(fact) is Instance and (not fact.is_tuple or defines_own(fact, "__getitem__")):
        return special(call, owner, "__getitem__", index)
    if type(fact) is Entries:
        if type(key) in CONSTANTS and key in fact.entries:
            return picked(call, owner, Key(key), fact.entries[key])
        is_unhashable = type(key) is Entries or (type(key) is Array and key.library is Library.JAX)
        if is_unhashable or (type(key) in CONSTANTS and not fact.is_open):
            raise Refusal(owner, index)
    elif type(fact) is Items or type(fact) is Instance:
        return _from_sequence(call, owner, index)
    elif type(fact) is str and type(key) is int:
        return call.made(computed(operator.getitem, owner, index), owner, index)
    elif _has_no_items(fact):
        raise Refusal(owner)
    return call.unknown(owner, index)


def _has_no_items(fact: Fact) -> bool:
    return type(fact) in (Function, *CONSTANTS - {str, bytes})


def _from_sequence(call: Invocation, owner: Hop, index: Hop) -> Hop:
    key = index.fact
    if class_of(owner.fact) is ITERATOR or type(key) in (str, float, Entries, Items, type(None)):
        raise Refusal(owner, index)
    held = items_of(call, owner)
    if type(key) is int or type(key) is bool:
        item = part(held, Key(int(key)))
        if item is None and held.count is not None:
            raise Refusal(owner, index)
        if item:
            return Hop(item.fact, How.PICKED, call.node, call.scope, (item, owner, index), Key(key))
    elif type(key) is Array and (key.traced or key.type.shape):
        raise Refusal(owner, index)
    elif type(key) is Slice:
        return _sliced(call, owner, held, index, key)
    if type(key) in (int, Array) and (every := any_item(call, held)):
        return picked(call, owner, Key(0), every)
    return call.unknown(owner, index)


def _sliced(call: Invocation, owner: Hop, held: Items, index: Hop, key: Slice) -> Hop:
    bounds = [b.fact for b in key.bounds if b.fact is None or type(b.fact) is int]
    if held.count is None or len(bounds) < 3 or bounds[2] == 0:
        return call.unknown(owner, index)
    chosen = range(held.count)[slice(*bounds)]
    items = [item_at(call, owner, held, at) for at in chosen[:MAX_LISTED]]
    rest = any_item(call, held) if len(chosen) > MAX_LISTED else None
    counted_by = (Extent(owner), *(Extent(each) for each in key.bounds if each.fact is not None))
    cls = held.cls if type(owner.fact) is Items else tuple
    return call.made(Items(cls, items, rest, len(chosen), counted_by, held.repeats), owner, index)


def any_item(call: Invocation, held: Items, start: int = 0) -> Hop | None:
    """What is true of each item from that position on."""
    items = [*held.items[start:], *filter(None, [held.rest])]
    return Joiner(call, is_loop=True).hops(items) if items else None


def items_of(call: Invocation, hop: Hop) -> Items:
    """What a loop over a value gets. An iterator is used up, or a part of it."""
    fact = hop.fact
    if type(fact) is Items:
        held = current(call, hop, fact).copy()
        if fact.cls is ITERATOR and (rest := any_item(call, held)):
            call.machine.change(call, fact, Items(ITERATOR, [], rest, repeats=True))
        return held
    if type(fact) is Array:
        return arrays.rows_of(call, hop, fact)
    if type(fact) is Entries and not fact.is_open:
        return Items(ITERATOR, [call.made(key, hop) for key in fact.entries])  # type: ignore[arg-type]
    if type(fact) is Instance and defines_own(fact, "__iter__"):
        made = special(call, hop, "__iter__")
        if type(made.fact) is Items:
            return items_of(call, made)
    elif type(fact) is Instance and fact.is_tuple:
        return Items(tuple, [*fact.fields.values()])
    elif type(fact) is Instance and fact.cls is not None:
        if not (defines(fact.cls, "__iter__") or defines(fact.cls, "__getitem__")):
            raise Refusal(hop)
    elif _has_no_items(fact):
        raise Refusal(hop)
    may_have_called(call, [hop])
    return unknown_items(call, hop)


def current(call: Invocation, hop: Hop, held: Items) -> Items:
    """A view or an iterator shows its source as that is when it is read."""
    is_stale = any(stamp(source) is not then for source, then in held.reads)
    return unknown_items(call, hop) if is_stale else held


def unknown_items(call: Invocation, hop: Hop) -> Items:
    return Items(ITERATOR, [], call.unknown(hop, label="item", is_learnable=False), repeats=True)


def lazy(made: Items, *wholes: Hop) -> Items:
    sources = [held for whole in wholes if (held := holder(whole.fact))]
    made.reads = tuple((held, stamp(held)) for held in sources if held.cls is not ITERATOR)
    return made


def item_at(call: Invocation, container: Hop, held: Items, index: int) -> Hop:
    """One of `items_of(container)`."""
    item = held.item(index)
    if item is None:
        return call.unknown(container, label=index)
    return picked(call, container, Key(index), item)


def append(call: Invocation, held: Items, item: Hop) -> None:
    longer = chained(call, held, Items(list, [item]))
    call.machine.change(call, held, longer, is_append=True)


def set_item(call: Invocation, owner: Hop, index: Hop, value: Hop) -> None:
    fact, key = owner.fact, index.fact
    if type(fact) is Array:
        if fact.library is Library.PYTHON:
            raise Refusal(owner)
        if fact.library is Library.NUMPY and type(value.fact) is Array and value.fact.traced:
            raise Refusal(value)
        fact.numbers = None
    elif type(fact) is Entries and type(key) in CONSTANTS and len(fact.entries) < MAX_ENTRIES:
        call.machine.change(call, fact, with_part(fact, Key(key), value))
    elif type(fact) is Items and fact.cls is tuple:
        raise Refusal(owner)
    elif type(fact) is Items and type(key) is int and fact.is_whole and part(fact, Key(key)):
        call.machine.change(call, fact, with_part(fact, Key(key % len(fact.items)), value))
    elif type(fact) is Items and type(key) in (int, Array) and (every := any_item(call, fact)):
        rest = Joiner(call).hops([every, value])
        call.machine.change(call, fact, Items(list, [], rest, fact.count, fact.counted_by, True))
    elif type(fact) is Instance:
        special(call, owner, "__setitem__", index, value)
    else:
        lose(call, owner, value)


def delete_item(call: Invocation, owner: Hop, index: Hop) -> None:
    fact, key = owner.fact, index.fact
    if type(fact) is Entries and type(key) in CONSTANTS:
        if key not in fact.entries and not fact.is_open:
            raise Refusal(owner, index)
        left = {name: hop for name, hop in fact.entries.items() if name != key}
        call.machine.change(call, fact, Entries(left, fact.is_open, fact.cls))
    elif type(fact) is Instance:
        special(call, owner, "__delitem__", index)
    else:
        lose(call, owner)


def lose(call: Invocation, owner: Hop, *added: Hop) -> None:
    """Its own items are changed in a way that is not followed. What is added may be got from it."""
    if held := holder(owner.fact):
        for hop in added:
            if type(held) is Items:
                append(call, held, hop)
            elif type(held) is Entries:
                call.machine.change(call, held, with_part(held, Key(hop), hop))
        forget(call, held)
    elif type(owner.fact) is Unknown:
        may_have_changed(call, [owner])
        owner.fact.holds |= held_by(added)


def length_of(call: Invocation, hop: Hop) -> Fact | Hop:
    fact = hop.fact
    if type(fact) is Instance and (not fact.is_tuple or defines_own(fact, "__len__")):
        return special(call, hop, "__len__")
    if type(fact) is str or type(fact) is bytes:
        return len(fact)
    if type(fact) is Items and fact.cls is ITERATOR:
        raise Refusal(hop)
    count = items_of(call, hop).count
    if count is None:
        return call.made(number(int), hop)
    return call.made(count, hop, how=How.SIZED, label=0 if type(fact) is Array else None)
