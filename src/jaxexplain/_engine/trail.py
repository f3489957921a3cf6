"""Picks, of all the hops that bear on a failure, the few that a reader needs."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from jaxexplain._engine.conclusion import Stop
from jaxexplain._evidence.origins import Origins, carries, is_key
from jaxexplain._evidence.replay.facts import (
    MAPPED,
    SAME,
    Array,
    Function,
    Hop,
    How,
    Instance,
    Native,
    Unknown,
    is_known,
    parts,
    signature,
)
from jaxexplain._jax.operations.table import kind
from jaxexplain._repair.slips.naming import word_at
from jaxexplain._source.site import Site

MAX_HOPS = 300
MAX_STOPS = 6
MAX_STOPS_IF_CLEAR = 3
WORTH_TELLING = 0.3


def stops_worth_telling(origins: Origins, origin: Site | None) -> list[Stop]:
    """At most one for each statement, the most telling first. Hops that change nothing are out."""
    clear = origin.statement.node if origin else None
    aside = (
        (hop, weight / (200 if parts(hop.fact) else 10)) for hop, weight in origins.bearing.items()
    )
    best: dict[Any, tuple[float, Stop]] = {}
    for order, (hop, weight) in enumerate([*_ways_back(origins, clear), *aside]):
        site = origins.site_of(_told_at(hop))
        if site is None or _is_in_failing_statement(origins, site.statement.node):
            continue
        statement, worth = site.statement.node, weight * _interest(hop)
        is_told = worth >= WORTH_TELLING and _is_of_note(origins, hop)
        if is_told and worth > best.get(statement, (0,))[0]:
            is_end = origin is None and _is_dead_end(origins, hop)
            best[statement] = worth, Stop(hop, site, order, is_end)
    ranked = sorted(best, key=lambda node: -best[node][0])
    return [best[node][1] for node in ranked[: MAX_STOPS_IF_CLEAR + 1 if clear else MAX_STOPS]]


def _is_of_note(origins: Origins, hop: Hop) -> bool:
    """A number that went into a value matters only if the failure can be about a size."""
    if isinstance(hop.node, ast.Name) and not is_known(hop.fact) and hop.how is not How.PASSED:
        return False  # there is nothing to say of it but its name
    if type(hop.fact) is str and hop.how is not How.FLAG:
        return any(hop.birth is each.birth for each in origins.refused)
    is_setting = type(hop.fact) in (int, float) and isinstance(hop.node, ast.Constant)
    is_refused = any(hop is each.birth for each in origins.refused)
    can_be_a_size = bool(origins.sizes) and (not is_setting or hop.fact != 0 or 0 in origins.sizes)
    return not is_setting or is_refused or can_be_a_size


def _is_dead_end(origins: Origins, hop: Hop) -> bool:
    """Whether a value comes out of code that cannot be followed, such as a file's reader."""
    is_opaque = hop.how is How.SEEN or not is_known(hop.fact)
    return is_opaque and not any(_interest(each) > 0.3 for each in _before(origins, hop))


def _is_in_failing_statement(origins: Origins, statement: Any) -> bool:
    failing = origins.replay.stations[-1]
    return statement is failing.node or statement is failing.source.statement_of(failing.node)


def _ways_back(origins: Origins, end: Any) -> Iterator[tuple[Hop, float]]:
    """The way of each refused value and of each size that disagrees, as far as a statement."""
    sized = [hop for size in origins.sizes[:2] for hop in getattr(size, "origins", ())[:2]]
    pending = [(hop, 1.0) for hop in reversed([*origins.refused[:3], *sized])]
    seen: set[Hop] = set()
    while pending and len(seen) < MAX_HOPS:
        hop, weight = pending.pop()
        if hop in seen or (end and hop.scope.source.statement_of(hop.node) is end):
            continue
        seen.add(hop)
        yield hop, weight
        if hop.how is How.PICKED:
            holders = hop.sources[1].aliases()
            yield from ((each, 0.7 * weight) for each in holders if each.how is How.PASSED)
        fades = 0.75 if _interest(hop) > 0.6 and type(hop.fact) is not int else 1
        pending += [(source, weight * fades) for source in reversed(_before(origins, hop))]


def _before(origins: Origins, hop: Hop) -> list[Hop]:
    """The sources from which a value has what is wrong with it."""
    sources, fact = origins.sources_of(hop), hop.fact
    if hop.how in SAME or hop.how in MAPPED or hop.how in (How.SIZED, How.WITHIN, How.SEEN):
        return [each for each in sources[:1] if type(each.fact) is not str or hop.how in SAME]
    if type(fact) is int:
        return [source for source in sources if type(source.fact) is int][:2]
    if type(fact) is Array:
        arrays = [each for each in sources if type(each.fact) is Array]
        arrays = [each for each in arrays if is_key(fact) or not is_key(each.fact)]
        if carried := [size for size in origins.sizes if carries(hop, size)]:
            arrays = [each for each in arrays if any(carries(each, size) for size in carried)]
        if origins.is_about_dtype:
            return [each for each in arrays if kind(each.fact.type.dtype) == kind(fact.type.dtype)][
                :1
            ]
        arrays.sort(key=lambda a: (a.fact.type.shape != fact.type.shape, -len(a.fact.type.shape)))
        within = [each for each in sources if each.how is How.WITHIN]
        return (
            arrays[:1] if arrays and (arrays[0].fact.type.shape or not fact.type.shape) else within
        )
    if not is_known(fact):
        return [each for each in sources if type(each.fact) in (Unknown, Array, Instance)][:2]
    is_mapped = hop.how is How.COMPUTED and parts(fact)
    return [each for each in sources if is_mapped and type(each.fact) is type(fact)][:1]


def _told_at(hop: Hop) -> Hop:
    """A parameter is told of where it is passed."""
    if hop.how is not How.PASSED:
        return hop
    given = hop.sources[0]
    while given.sources and not given.is_value_of_node:
        given = given.sources[1 if given.how is How.PICKED else 0]
        if given.node is not hop.scope.call and not given.is_value_of_node:
            break
    return given


def _interest(hop: Hop) -> float:
    fact, how = hop.fact, hop.how
    if how in (How.FELL, How.FLAG, How.SUPPLIED, How.WITHIN):
        return 0.6 if how is How.WITHIN else 1
    if how is How.RECORDED:
        own = signature(fact)
        return 0.1 if any(signature(source.fact) == own for source in hop.sources) else 0.9
    if how in MAPPED:
        return 0.45 if type(fact) is type(hop.sources[0].fact) is Array else 0
    if how is How.PASSED:
        given = _told_at(hop)
        name = hop.label if type(hop.label) is str else word_at(hop.node)
        is_direct = given.is_value_of_node and given.birth is hop.birth
        if not is_direct or name == "self":
            return 0
        return 0.45 if word_at(given.node) != name else 0.1
    if how is How.NAMED:
        item = hop.sources[0]
        if item.how is How.PICKED and item.node is hop.node and isinstance(hop.node, ast.Name):
            return 0.1 if word_at(item.sources[0].node) == hop.node.id else 0.35
        return 0.12 if isinstance(hop.node, ast.Name | ast.Attribute | ast.Subscript) else 0
    is_lifted = how is How.SEEN and not isinstance(hop.node, ast.Call)
    is_code = isinstance(hop.node, ast.Slice) or type(fact) in (Function, Native) or callable(fact)
    if is_lifted or is_code or not hop.is_value_of_node:
        return 0
    if how in SAME or type(fact) is float:
        return 0.05
    own = signature(fact, 0)
    if how in (How.SIZED, How.SEEN) or not is_known(fact):
        return 0.5
    return 0.1 if any(signature(source.fact, 0) == own for source in hop.sources) else 0.9
