"""What the program does with a variable, a field or an item, given one mention of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxexplain._guard import UNKNOWN
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding, Field, is_change
from jaxexplain._source.site import Site
from jaxexplain._values.trees import Key, same_key


def reads_like(site: Site) -> list[Site]:
    """Where the same variable, the same item of it, or a field of the same name is read."""
    match site.form:
        case forms.Attribute(_, name):
            return Field(site, name).reads
        case forms.Subscript(owner, key):
            items = ((read.parent, read.parent.form) for read in reads_like(owner))
            return [s for s, f in items if type(f) is forms.Subscript and f.key.code == key.code]
    binding = Binding.of(site)
    return binding.reads if binding else []


def target_of(value: Site) -> Site | None:
    """The `x` of `x = value`."""
    match value.parent.form:
        case forms.Assignment([target, *_], assigned) if assigned == value:
            return target
    return None


def is_filled_later(value: Site) -> bool:
    """Whether it is assigned to something that is also changed in place."""
    target = target_of(value)
    return target is not None and any(is_change(read.parent, read) for read in reads_like(target))


def is_renewed(site: Site) -> bool:
    """Whether the statement that reads it also assigns to it, as `x, y = f(x)` does."""
    mentions = site.statement.walk(forms.Name, forms.Attribute, forms.Subscript)
    return any(each.is_target and each.code == site.code for each in mentions)


def reads_of_part(function: Site, name: str, keys: Sequence[Key]) -> list[Site] | None:
    """Where a function reads a part of a parameter, or the whole of something that holds it."""
    parameter = next((p for p in function.walk(forms.Parameter) if p.name == name), None)
    if parameter is None or not (reads := reads_like(parameter)):
        return None
    return [found for read in reads for found in _towards(read, keys)]


def _towards(read: Site, keys: Sequence[Key]) -> Iterator[Site]:
    match read.parent.form if keys else None:
        case forms.Subscript(owner, key) if owner == read and key.literal is not UNKNOWN:
            taken = Key(key.literal)
        case forms.Attribute(_, name) if keys[0].is_attribute:
            taken = Key(name, True)
        case _:
            yield read
            return
    if same_key(taken, keys[0]):
        alias = target_of(read.parent)
        for each in reads_like(alias) if alias and alias.name else [read.parent]:
            yield from _towards(each, keys[1:])
