"""What a value was computed from, as far as the origin graph shows."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from jaxexplain._evidence.graph import Origins
from jaxexplain._evidence.results import unshared
from jaxexplain._evidence.trail import written_at
from jaxexplain._evidence.values import Value
from jaxexplain._replay.arrays import kind
from jaxexplain._replay.facts import (
    MAPPED,
    SAME,
    Array,
    Hop,
    How,
    is_known,
    is_real_array,
    parts,
)
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import ArrayType

MAX_HOPS = 500
_KEEPS = SAME | MAPPED | {How.LIKE}
_KEEP_INTEGERS = (
    *(f"jax.numpy.{name}" for name in ("where", "maximum", "minimum", "clip", "abs", "sum")),
    *(f"jax.numpy.{name}" for name in ("add", "subtract", "multiply", "mod")),
    *("jax.lax.cond", "jax.lax.switch"),
)


def is_computed_from(value: Value, other: Value) -> bool:
    source = other.hop and other.hop.birth
    return source is not None and source in _behind([value.hop], lambda _: True)


def is_as_written(value: Value) -> bool:
    """Whether an array has the type that its author spelt out, as a literal or `zeros` has."""
    hop = value.hop
    while hop and type(fact := hop.fact) is Array:
        arrays = [h for h in hop.sources if type(h.fact) is Array and h.fact.type.shape]
        arrays = [h for h in arrays if not _is_key(h)]
        if hop.how in _KEEPS:
            hop = hop.sources[0]
        elif not arrays:
            return hop.how is not How.SEEN
        elif isinstance(hop.node, ast.Subscript | ast.Attribute) and len(arrays) == 1:
            hop = arrays[0]
        else:
            made, is_test = fact.type, isinstance(hop.node, ast.Compare)
            types = ((h, h.fact.type) for h in arrays if type(h.fact) is Array)
            alike = (
                h for h, t in types if t.shape == made.shape and (is_test or t.dtype == made.dtype)
            )
            hop = next(alike, None)
    return False


def _is_key(hop: Hop) -> bool:
    return type(hop.fact) is Array and str(hop.fact.type) == "uint32[2]"


def term_with_axes(value: Value, origins: Origins) -> tuple[Site, ArrayType] | None:
    """Of a sum that is no scalar: the one term that is none, where all the others are scalars."""
    hop, found = value.hop and value.hop.birth, None
    while hop and isinstance(getattr(hop.node, "op", None), ast.Add | ast.Sub | ast.USub):
        terms = [h for h in hop.sources if is_real_array(h.fact)]
        shaped = [h for h in terms if type(h.fact) is Array and h.fact.type.shape]
        if len(shaped) != 1:
            break
        hop = shaped[0].birth
        found = hop if found or terms[1:] else None
    site = found and origins.site_of(found)
    return (site, found.fact.type) if site and found and type(found.fact) is Array else None


def is_grown_from(value: Value, other: Value) -> bool:
    """Whether the other is itself one of the parts that were joined to make it."""
    if not (value.hop and other.hop):
        return False
    given = value.hop.birth.sources
    inside = (each for hop in given for _, each in parts(hop.fact))
    return any(hop.birth is other.hop.birth for hop in (*given, *inside))


def whole_floats(origins: Origins, starts: list[Hop | None]) -> list[Site]:
    """The literals such as `1.0` but for which these would be integers. Empty if there is more."""
    found = []
    for hop in _behind(starts, _may_be_float):
        site = origins.site_of(hop)
        if hop.how in _KEEPS or site is None:
            continue
        if type(site.literal) is float and site.literal.is_integer():
            found.append(site)
        elif not _keeps_integers(site):
            if is_known(hop.fact):
                return []
        elif not all(_is_own(origins, source) for source in hop.sources):
            return []
    return found


def _behind(starts: list[Hop | None], is_wanted: Callable[[Hop], bool]) -> Iterator[Hop]:
    pending = list(dict.fromkeys(filter(None, starts)))
    for hop in pending:
        yield hop
        sources = hop.sources[:1] if hop.how in _KEEPS else hop.sources
        if len(pending) < MAX_HOPS:
            pending += [each for each in sources if is_wanted(each) and each not in pending]


def _may_be_float(hop: Hop) -> bool:
    fact = hop.fact
    if type(fact) is Array:
        return kind(fact.type.dtype) == "f"
    return type(fact) is float or not is_known(fact)


def _keeps_integers(site: Site) -> bool:
    match site.form:
        case forms.Binary(_, operator) | forms.Update(_, operator) | forms.Unary(operator):
            return operator in ("+", "-", "*", "//", "%")
    return site.calls(*_KEEP_INTEGERS) or site.method == "sum"


def _is_own(origins: Origins, operand: Hop) -> bool:
    """Not so of a float with other readers, or a setting: a time step that happens to be 1."""
    site = origins.site_of(operand)
    if type(operand.fact) is not float or operand.how in (How.WRITTEN, How.COMPUTED) or not site:
        return True
    places = written_at(site)
    return unshared(places) == places and places[-1].scope == site.scope
