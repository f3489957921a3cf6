"""Replays an unflatten on stand-ins for the fields that its flatten returns. Nothing is run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

from jaxexplain._evidence.classes.flattening import Packing
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._replay.facts import Entries, Hop, How, Instance, Items, Unknown
from jaxexplain._replay.invocation import here
from jaxexplain._replay.lifting import lift
from jaxexplain._replay.machine import Machine, Program
from jaxexplain._replay.stack import StackFollower
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.registry import registration


@dataclass(frozen=True)
class RoundTrip:
    filled: dict[str, Packing]  # each field that comes back, and what it is given
    misfit: Site | None = None  # where the unflatten cannot take what it is given


def round_trip(node: PytreeClass, aux: Packing, children: Packing) -> RoundTrip:
    unflatten, functions = node.unflatten, registration(node.cls)
    assert unflatten and functions
    given: dict[Hop, Packing] = {}
    refused: list[Any] = []

    def stand_in(packing: Packing) -> Hop:
        fact: Any = None if packing is None else Unknown(len(given))
        if type(packing) is tuple:
            fact = Items(tuple, [*map(stand_in, packing)])
        elif type(packing) is dict:
            fact = Entries({key: stand_in(part) for key, part in packing.items()})
        given[hop := Hop(fact, How.WRITTEN, None, scope)] = packing
        return hop

    def packing_of(hop: Hop, may_be_converted: bool) -> Packing:
        made = hop.birth
        if made in given or made.scope.node is unflatten.node or not may_be_converted:
            return given.get(made)
        return next(filter(None, (packing_of(source, True) for source in made.sources)), None)

    with closing(Program()) as program:
        machine = Machine(program, StackFollower([]), {})
        machine.follower.on_refusal = refused.append
        scope = machine.open(unflatten.source, unflatten.source.tree, unflatten.namespace)
        machine.modules[id(unflatten.namespace)] = scope  # left empty, so that globals are live
        function = lift(machine, functions.unflatten, None, scope)
        rebuilt = here(machine, None, scope).invoke(function, stand_in(aux), stand_in(children))
        fields = rebuilt.fact.fields if type(rebuilt.fact) is Instance else {}
        filled = {
            name: packing_of(hop, name in node.stores.values()) for name, hop in fields.items()
        }
        seen = next((each.seen for each in machine.scopes if each.node is unflatten.node), {})
        own = (site for site in map(unflatten.at, refused) if site.function == unflatten)
        return RoundTrip(filled, next(chain(_bad_spreads(unflatten, seen), own), None))


def _bad_spreads(unflatten: Site, seen: dict[Any, Hop]) -> Iterator[Site]:
    for site in unflatten.walk(forms.Starred, forms.Keyword):
        hop = None if site.name else seen.get(site.node.value)
        if hop and (hop.fact is None or (type(hop.fact) is Items and site.is_a(forms.Keyword))):
            yield site
