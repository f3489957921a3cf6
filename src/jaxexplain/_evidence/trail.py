"""The way back from an expression, as far as it is the same value, in the origin graph."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from jaxexplain._evidence.graph import Origins
from jaxexplain._replay.facts import SAME, Hop, How, part
from jaxexplain._source.site import Site
from jaxexplain._values.trees import Key

MAX_STEPS = 60


@dataclass(frozen=True)
class Step:
    """The value is what `site` evaluates to, or is at `keys` inside that."""

    site: Site
    keys: tuple[Key, ...] = ()
    is_batched: bool = False  # whether a map or a loop has been left, so that it has more axes here
    hop: Hop | None = None

    @property
    def finished_calls(self) -> list[Site]:
        """The calls that ran this step and have since returned, innermost first."""
        origins, scope, calls = origins_at(self.site), self.hop and self.hop.scope, []
        while origins and scope and scope.caller and not origins.is_live(scope):
            calls.append(origins.site_in(scope.caller, scope.call))
            scope = scope.caller
        return list(filter(None, calls))


def origins_at(site: Site) -> Origins | None:
    return site.frame.evidence.origins if site.frame and site.frame.evidence else None


def trail(site: Site | None, keys: Sequence[Key] = ()) -> list[Step]:
    """The way back from an expression, or from a part of it, beginning with itself."""
    if site is None:
        return []
    origins = origins_at(site)
    hop = origins.hop_at(site) if origins else None
    steps = [Step(site, tuple(keys), False, hop)]
    for each, left, is_batched in islice(_back(hop, tuple(keys), False), MAX_STEPS) if hop else ():
        found = origins.site_of(each) if origins and each.is_value_of_node else None
        is_read = found and not isinstance(getattr(found.node, "ctx", None), ast.Store)
        if found and is_read and (found.node, left) != (steps[-1].site.node, steps[-1].keys):
            steps.append(Step(found, left, is_batched, each))
    return steps


def _back(
    hop: Hop, keys: tuple[Key, ...], is_batched: bool
) -> Iterator[tuple[Hop, tuple[Key, ...], bool]]:
    """A part is followed inside its container first, and then from where it was put in."""
    while True:
        if keys:
            yield from _holders(hop, keys, is_batched)
            if (inner := part(hop.fact, keys[0])) is None:
                return
            hop, keys = inner, keys[1:]
            continue
        yield hop, (), is_batched
        if hop.how is How.SEEN and hop.sources and hop.sources[0].node is hop.node:
            hop = hop.sources[0]  # what was believed of it, before it was seen alive
            continue
        if hop.how is How.PICKED and type(hop.label) is Key:
            yield from _holders(hop.sources[1], (hop.label,), is_batched)
        if hop.how not in SAME and hop.how is not How.SLICED:
            return
        hop, is_batched = hop.sources[0], is_batched or hop.how is How.SLICED


def _holders(
    hop: Hop, keys: tuple[Key, ...], is_batched: bool
) -> Iterator[tuple[Hop, tuple[Key, ...], bool]]:
    for each in hop.aliases():
        yield each, keys, is_batched
        if each.how is How.PICKED and type(each.label) is Key and len(keys) < 4:
            yield from _holders(each.sources[1], (each.label, *keys), is_batched)


def expressions(steps: Sequence[Step]) -> list[Site]:
    """The expressions on a trail that are the value itself: first its use, last its origin."""
    return [step.site for step in steps if not step.keys]


def written_at(site: Site | None, keys: Sequence[Key] = ()) -> list[Site]:
    """The expressions that are the part of `site` at `keys`, with the shape that it has there."""
    return expressions([step for step in trail(site, keys) if not step.is_batched])


def origin(site: Site) -> Site:
    """The earliest expression that is known to be the same value."""
    return expressions(trail(site))[-1]
