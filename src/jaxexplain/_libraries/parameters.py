"""What the replays of Flax and Haiku share: parameters that are sized by their first input."""

from __future__ import annotations

from collections.abc import Hashable

from jaxexplain._replay.arrays import kind
from jaxexplain._replay.containers import items_of
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Extent,
    Hop,
    How,
    Instance,
    Items,
    NotKnown,
    Refusal,
    is_known,
)
from jaxexplain._replay.invocation import Invocation

Path = tuple[Hashable, ...]


class Store:
    """The parameters of one `init` or `apply`."""

    def __init__(self, root: Hop, is_new: bool) -> None:
        self.root, self.is_new = root, is_new

    def parameter(self, call: Invocation, path: Path, wanted: Hop) -> Hop:
        """Store it or, if it is there, hold the stored one against the one that is wanted."""
        found = self.root
        for count, step in enumerate(path, 1):
            holder = found.fact
            if type(holder) is Array or holder is None:
                raise Refusal(found, self.root)
            if type(holder) is not Entries:
                return wanted
            if step not in holder.entries and not self.is_new:
                if found is self.root and not holder.is_open:
                    raise Refusal(self.root)
                return wanted
            if step not in holder.entries:
                new = wanted if count == len(path) else call.made(Entries({}, True), wanted)
                holder.entries = holder.entries | {step: new}  # every path makes all of them
            found = holder.entries[step]
        if type(found.fact) is not Array or type(wanted.fact) is not Array:
            return wanted
        stored, asked = found.fact.type, wanted.fact.type
        if stored.shape != asked.shape:
            pairs = enumerate(zip(stored.shape, asked.shape, strict=False))
            axes = [at for at, (m, n) in pairs if m != n and len(stored.shape) == len(asked.shape)]
            sizes = [Extent(hop, at) for at in axes[:1] for hop in (wanted, found)]
            raise Refusal(wanted, found, self.root, sizes=sizes)
        return wanted if stored.dtype == asked.dtype else found

    def parameters(self, call: Invocation, path: Path, wanted: Hop) -> None:
        """All those of a layer, which JAX has made for the layer's default dtype."""
        if type(wanted.fact) is Entries:
            for name, part in wanted.fact.entries.items():
                self.parameters(call, (*path, name), part)
        elif self.parameter(call, path, wanted) is not wanted:
            raise NotKnown


def setting(call: Invocation, layer: Instance, name: str) -> Hop:
    return layer.fields.get(name) or call.unknown(label=name)


def unchanged(call: Invocation) -> Hop:
    """A layer that keeps the type of its input, and whose mode JAX cannot be told: dropout."""
    given = call.need(1)
    return call.made(call.known(1, Array), given, how=How.LIKE)


def in_sequence(call: Invocation) -> Hop:
    """The `__call__` of a module that has a list of `layers`."""
    layers, x = items_of(call, setting(call, call.known(0, Instance), "layers")), call.need(1)
    if not layers.is_whole or len(call.given) > 2:
        raise NotKnown
    for layer in layers.items:
        if type(x.fact) in (Items, Entries):  # some libraries spread it
            raise NotKnown
        x = call.invoke(layer, x)
    return x


def check_key(call: Invocation, key: Hop) -> None:
    fact = key.fact
    if not is_known(fact) or (type(fact) is Instance and fact.is_open):
        return
    if type(fact) is not Array or fact.type.shape != (() if kind(fact.type.dtype) == "k" else (2,)):
        raise Refusal(key)
