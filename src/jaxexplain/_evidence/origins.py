"""The origin graph of one error: where each value came from, and how much it bears on it."""

from __future__ import annotations

import ast
import heapq
import itertools
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import jax
import numpy as np

from jaxexplain import _budget
from jaxexplain._budget import time_at
from jaxexplain._evidence.recorded import hops_of
from jaxexplain._evidence.replay.facts import (
    MAPPED,
    SAME,
    Array,
    Function,
    Hop,
    How,
    Instance,
    Native,
)
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._evidence.replay.stack import inputs_of
from jaxexplain._evidence.replay.survey import Replay
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.history import history_of
from jaxexplain._jax.operations.table import KEY, UNSIGNED, Size, kind
from jaxexplain._source.frames import Frame
from jaxexplain._source.site import Site
from jaxexplain._values.objects import class_attribute, defines, is_a
from jaxexplain._values.records import declared_fields, is_users_class

SHARE = 0.7  # of the budget, at which the graph ends, and all that is tried out on it
SECONDS = SHARE * _budget.SECONDS  # the same, where no budget runs
MAX_BEARING = 1_500  # hops
MAX_HISTORIES = 12
LEAST = 0.03


class Origins:
    def __init__(self, user_frames: Sequence[Frame]) -> None:
        self._frame = user_frames[0] if user_frames else None
        self.replay = Replay(user_frames, min(time.thread_time() + SECONDS, time_at(SHARE)))
        self.blamed: list[Hop] = []  # the culprits of the cause that was found
        self._expanded: set[Hop] = set()

    def close(self) -> None:
        self.replay.close()
        vars(self).clear()

    def site_of(self, hop: Hop) -> Site | None:
        return self.site_in(hop.scope, hop.node)

    def site_in(self, scope: Scope, node: Any) -> Site | None:
        if node not in scope.source.parents or not hasattr(node, "lineno"):
            return None
        return Site(scope.source, node, scope.namespace, self._frame)

    def hop_at(self, site: Site) -> Hop | None:
        """The value of an expression: in the live frame, or when last it ran."""
        hop = self._seen.get(site.node)
        if hop is None and (whole := self.replay.whole):
            hop = next((s.seen[site.node] for s in whole.scopes if site.node in s.seen), None)
        if hop is None and site.function:
            hop = self.replay.apart(site.function).seen.get(site.node)
        return hop

    def has_owner_of(self, attribute: str) -> bool:
        """Whether an array, a dict or a class of the program has it, so that it is no typo."""
        if any(defines(cls, attribute) for cls in (jax.Array, np.ndarray, dict)):
            return True
        instances = [hop.fact for hop in self._seen.values() if type(hop.fact) is Instance]
        named = [*self._frame.globals.values()] if self._frame else []
        classes = [each.cls for each in instances if each.cls is not None]
        classes += [each for each in named if is_a(each, type) and is_users_class(each)]
        return any(attribute in each.fields for each in instances) or any(
            class_attribute(cls, attribute) is not UNKNOWN
            or any(field.name == attribute for field in declared_fields(cls))
            for cls in classes
        )

    def is_live(self, scope: Scope) -> bool:
        arrival = self.replay.arrival
        return arrival is not None and any(
            each.scope.visit is scope.visit for each in arrival.lineage
        )

    @cached_property
    def _seen(self) -> dict[Any, Hop]:
        run, arrival = self.replay.run, self.replay.arrival
        live = [each.scope for each in arrival.lineage] if arrival else []
        seen: dict[Any, Hop] = {}
        for scope in [*(run.machine.scopes if run else ()), *live]:
            seen |= scope.seen
        return seen

    def sources_of(self, hop: Hop) -> tuple[Hop, ...]:
        """With what JAX has recorded of an array that was taken from a live frame."""
        is_new = hop.how is How.SEEN and type(hop.fact) is Array and hop not in self._expanded
        if is_new and len(self._expanded) < MAX_HISTORIES and self.replay.run:
            self._expanded.add(hop)
            making = history_of(hop.label)
            if recorded := making and hops_of(self.replay.run.machine, making):
                hop.sources = (recorded, *hop.sources)
        return hop.sources

    @cached_property
    def inputs(self) -> list[Hop]:
        """The operands or arguments of what failed."""
        arrival = self.replay.arrival
        if arrival is None:
            return []
        node, scope = arrival.scope.live_node, arrival.scope
        if isinstance(getattr(node, "ctx", None), ast.Store) and node in scope.seen:
            return [scope.seen[node]]
        return [*inputs_of(scope)]

    @cached_property
    def refused(self) -> list[Hop]:
        """The values that the failing operation objects to. Failing that, those blamed, or all."""
        refusal = self.replay.arrival and self.replay.arrival.refusal
        return [*refusal.hops] if refusal and refusal.hops else self.blamed or self.inputs

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The sizes that disagree, if that is what failed."""
        refusal = self.replay.arrival and self.replay.arrival.refusal
        return refusal.sizes if refusal else ()

    @cached_property
    def is_about_dtype(self) -> bool:
        """Whether two arrays of one shape were refused, as in a carry that turns into floats."""
        types = [hop.fact.type for hop in self.refused if type(hop.fact) is Array]
        shapes, kinds = {each.shape for each in types}, {kind(each.dtype) for each in types}
        return self.replay.reproduces and len(shapes) == 1 and len(kinds) > 1

    @cached_property
    def bearing(self) -> dict[Hop, float]:
        """The hops that the failure depends on, from 1 for the very value down towards 0."""
        order = itertools.count()
        starts = [(1.0, hop) for hop in self.refused] + [(0.5, hop) for hop in self.inputs]
        starts += [(0.9, hop) for hop in self.blamed]
        starts += [(1.0, hop) for size in self.sizes for hop in getattr(size, "origins", ())]
        pending = [(-weight, next(order), hop, False) for weight, hop in starts]
        heapq.heapify(pending)
        found: dict[Hop, float] = {}
        done: set[tuple[Hop, bool]] = set()
        while pending and len(found) < MAX_BEARING:
            weight, _, hop, is_holder = heapq.heappop(pending)
            if (hop, is_holder) in done or (hop, False) in done:
                continue
            done.add((hop, is_holder))
            found.setdefault(hop, -weight)
            for share, source, holds in self._shares(hop, is_holder):
                if -weight * share >= LEAST:
                    heapq.heappush(pending, (weight * share, next(order), source, holds))
        return found

    def _shares(self, hop: Hop, is_holder: bool) -> Iterator[tuple[float, Hop, bool]]:
        """How much of a hop's bearing each source has, and whether it only holds the value."""
        sources = self.sources_of(hop)
        if hop.how in SAME or (hop.how in MAPPED and sources):
            yield 0.99, sources[0], is_holder
            for other in sources[1:]:
                yield (0.8, other, True) if hop.how is How.PICKED else (0.6, other, False)
        elif hop.how is How.SIZED:
            yield from ((0.95, source, False) for source in sources[:-1])
            yield 0.6, sources[-1], False
        else:
            for source in sources:
                yield (0.35 if is_holder else self._share(hop, source)), source, False

    def _share(self, hop: Hop, source: Hop) -> float:
        fact, other = hop.fact, source.fact
        if type(other) in (Function, Native):
            return 0.6
        if type(fact) is not Array or type(other) is not Array:
            return 0.85
        if is_key(other) and not is_key(fact) and other.type.shape != fact.type.shape:
            return 0.3  # what is drawn with a key has nothing of its type
        if carried := [size for size in self.sizes if carries(hop, size)]:
            return 0.97 if any(carries(source, size) for size in carried) else 0.5
        if self.is_about_dtype:
            return 0.95 if kind(other.type.dtype) == kind(fact.type.dtype) else 0.45
        return 0.9 if other.type.shape == fact.type.shape else 0.75 if other.type.shape else 0.4


def carries(hop: Hop, size: int) -> bool:
    """Whether an array has this very size, and not just an equal one."""
    if type(hop.fact) is not Array or type(size) is not Size:
        return False
    return any(each is size for each in hop.fact.type.shape)


def is_key(fact: Array) -> bool:
    return fact.type.dtype is KEY or (fact.type.dtype == UNSIGNED and fact.type.shape[-1:] == (2,))
