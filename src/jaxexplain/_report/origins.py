"""The words for a trail."""

from __future__ import annotations

import ast
from typing import Any

from jaxexplain._engine.conclusion import Stop
from jaxexplain._evidence.replay.facts import (
    PYTHON,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
)
from jaxexplain._jax.operations.table import KEY, kind
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import with_article
from jaxexplain._values.trees import key_text

_SCALARS = {"i": "integer", "b": "boolean", "c": "complex", "f": "float"}
_ITEMS = {"i": "integers", "b": "booleans", "c": "complex numbers", "k": "keys"}


def what_it_is(hop: Hop) -> str | None:
    """`has shape (2, 3)`, `is a tuple of 2`. Integers are the only values that it gives."""
    fact = hop.fact
    cls = type(fact)
    if cls is Array:
        shape, items = tuple(map(int, fact.type.shape)), _ITEMS.get(kind(fact.type.dtype))
        if shape:
            return f"has shape {shape}" + (f", of {items}" if items else "")
        if fact.type.dtype is KEY:
            return "is a key"
        noun = (
            "number"
            if fact.library is PYTHON
            else f"{_SCALARS.get(kind(fact.type.dtype), '')} scalar"
        )
        return f"is {with_article(noun.strip())}"
    if cls is int or fact is None:
        return f"is {fact}" if fact is None or _is_no_data(hop) else "is an integer"
    if cls is Items:
        name = fact.cls.__name__ if fact.cls in (list, tuple, range) else "iterator"
        if (
            fact.is_whole
            and 0 < len(fact.items) < 6
            and all(type(i.fact) is int and _is_no_data(i) for i in fact.items)
        ):
            return f"is {(list if fact.cls is list else tuple)(i.fact for i in fact.items)}"
        return f"is {with_article(name)}" + ("" if fact.count is None else f" of {fact.count}")
    if cls is Entries:
        keys = [key_text(key) for key in fact.entries] if not fact.is_open else []
        return "is a dict" + (f" with {', '.join(keys)}" if 0 < len(keys) < 5 else "")
    if cls is Instance:
        return f"is {with_article(fact.cls.__name__)}" if fact.cls is not None else None
    if cls in (Function, Native):
        return "is a function"
    return {str: "is a string", float: "is a float", bool: "is a boolean"}.get(cls)


def _is_no_data(number: Hop) -> bool:
    """Whether it comes from numbers in the source, flags and sizes alone."""
    birth = number.birth
    if birth.how is How.COMPUTED and birth.sources:
        return all(_is_no_data(each) for each in birth.sources if not callable(each.fact))
    return birth.how in (How.WRITTEN, How.SIZED, How.FLAG)


def stop_text(stop: Stop) -> str:
    return _account(stop) + (". The trail ends here" if stop.is_end else "")


def _account(stop: Stop) -> str:
    hop, site = stop.hop, stop.site
    what = what_it_is(hop)
    match hop.how:
        case How.FELL:
            return f"`{hop.scope.node.name}` ends here, and returns None"
        case How.FLAG:
            return f"the flag `{hop.label}` {what or 'is declared here'}"
        case How.SUPPLIED:
            return f"`{hop.label}` supplies it, traced"
        case How.WITHIN:
            return f"it is made in the course of `{site.brief}`"
        case How.RECORDED:
            return f"`{site.brief}` makes an array" + (f" that {what}" if what else "")
        case How.SLICED | How.STACKED:
            before, after = (_shape(each.fact) for each in (hop.sources[0], hop))
            if hop.how is How.STACKED:
                return f"`{hop.label}` stacks results of shape {before} into {after}"
            return f"`{hop.label}` goes along shape {before}, in items of shape {after}"
        case How.PASSED:
            return _passing(hop, site, what)
        case How.NAMED if (whole := _unpacked(site)) and hop.sources[0].how is How.PICKED:
            taken = f"`{site.brief}` is item {hop.sources[0].label.name} of `{whole.brief}`"
            return taken + (f", and {what}" if what else "")
    subject = _subject(site)
    if what is None:
        return (
            f"`{subject}` comes from `{site.brief}`" if subject else f"it depends on `{site.brief}`"
        )
    if isinstance(site.node, ast.Constant) or what == f"is {site.brief}":
        return f"`{subject}` {what}" if subject else f"{site.brief} is written in `{_holder(site)}`"
    return f"`{subject}` {what}, from `{site.brief}`" if subject else f"`{site.brief}` {what}"


def _shape(fact: Any) -> tuple[int, ...]:
    return tuple(map(int, fact.type.shape))


def _passing(hop: Hop, given: Site, what: str | None) -> str:
    name = hop.label if type(hop.label) is str else hop.node.arg
    if hop.label is True:
        return f"`{name}` is left at its default, `{given.brief}`"
    if given.brief == name and what:
        return f"`{name}` {what}"
    is_plain = what is None or what == f"is {given.brief}" or isinstance(given.node, ast.Constant)
    return f"`{given.brief}` " + ("" if is_plain else f"{what}, and ") + f"is passed as `{name}`"


def _unpacked(target: Site) -> Site | None:
    """The right side of `a, b = ...`."""
    value = target.parent.parent.assigned_value
    return target.at(value) if value and isinstance(target.parent.node, ast.Tuple) else None


def _holder(literal: Site) -> str:
    """The call, subscript or assignment that shows what a literal is for."""
    holder = literal
    while not isinstance(holder.node, ast.Call | ast.Subscript | ast.BinOp | ast.stmt):
        holder = holder.parent
    return holder.brief


def _subject(site: Site) -> str | None:
    """The name that an expression is assigned to, or given under."""
    match site.parent.node:
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if target is not site.node:
            return site.at(target).brief if not isinstance(target, ast.Tuple) else None
        case ast.keyword(arg="default"):
            flag = site.parent.parent.argument(0)
            return flag.value if flag and type(flag.value) is str else None
        case ast.keyword(arg=name):
            return name
        case ast.Dict(keys=keys, values=values) if site.node in values:
            key = keys[values.index(site.node)]
            return site.at(key).brief.strip("'\"") if key else None
    return None
