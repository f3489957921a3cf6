"""The origin graph of one error: where each value came from."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import jax
import numpy as np

from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.facts import Hop, Instance
from jaxexplain._replay.replay import Replay
from jaxexplain._replay.scope import Scope
from jaxexplain._replay.stack import inputs_of
from jaxexplain._source.frames import Frame
from jaxexplain._source.site import Site
from jaxexplain._values.objects import class_attribute, defines, is_a
from jaxexplain._values.records import declared_fields, is_users_class

MAX_UPSTREAM = 1_500  # hops


class Origins:
    def __init__(
        self, user_frames: Sequence[Frame], given_to: Callable[[Site], Mapping[str, object]]
    ) -> None:
        self._given_to = given_to  # the live arguments of a function that has returned
        self._frame = user_frames[0] if user_frames else None
        self.replay = Replay(user_frames)
        self.blamed: list[Hop] = []  # the culprits of the cause that was found

    def close(self) -> None:
        self.replay.close()
        vars(self).clear()

    def site_of(self, hop: Hop) -> Site | None:
        return self.site_in(hop.scope, hop.node)

    def site_in(self, scope: Scope, node: ast.AST | None) -> Site | None:
        if node not in scope.source.parents or not hasattr(node, "lineno"):
            return None
        return Site(scope.source, node, scope.namespace, self._frame)

    def hop_at(self, site: Site) -> Hop | None:
        """The value of an expression: in the live frame, or when last it ran."""
        hop = self._seen.get(site.node)
        if hop is None and (whole := self.replay.whole):
            hop = next((s.seen[site.node] for s in whole.scopes if site.node in s.seen), None)
        if hop is None and site.function:
            hop = self.replay.apart(site.function, self._given_to(site.function)).seen.get(
                site.node
            )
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
        hits = self.replay.hit.lineage if self.replay.hit else ()
        return any(each.scope.activation is scope.activation for each in hits)

    @cached_property
    def _seen(self) -> dict[ast.AST, Hop]:
        machine, hit = self.replay.machine, self.replay.hit
        live = [each.scope for each in hit.lineage] if hit else []
        seen: dict[ast.AST, Hop] = {}
        for scope in [*(machine.scopes if machine else ()), *live]:
            seen |= scope.seen
        return seen

    @cached_property
    def inputs(self) -> list[Hop]:
        """The operands or arguments of what failed."""
        if self.replay.hit is None:
            return []
        scope = self.replay.hit.scope
        node = scope.live_node
        if node and isinstance(getattr(node, "ctx", None), ast.Store) and node in scope.seen:
            return [scope.seen[node]]
        return [*inputs_of(scope)]

    @cached_property
    def refused(self) -> list[Hop]:
        """The values that the failing operation objects to. Failing that, those blamed, or all."""
        refusal = self.replay.hit and self.replay.hit.refusal
        return [*refusal.hops] if refusal and refusal.hops else self.blamed or self.inputs

    @cached_property
    def upstream(self) -> list[Hop]:
        """The hops that the failure depends on, nearest first."""
        pending = [*dict.fromkeys([*self.refused, *self.blamed, *self.inputs])]
        seen = {*pending}
        for hop in pending:
            if len(pending) > MAX_UPSTREAM:
                break
            # Another name for a value is no further away than the value is.
            for source in (each for alias in hop.aliases() for each in alias.sources):
                pending += [source] * (source not in seen)
                seen.add(source)
        return pending
