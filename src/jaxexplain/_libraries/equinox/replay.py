"""Equinox in a replay: filtered transformations, and the layers that hold code or state."""

from __future__ import annotations

from jaxexplain._libraries.parameters import setting, unchanged
from jaxexplain._replay.arrays import kind
from jaxexplain._replay.containers import items_of
from jaxexplain._replay.facts import (
    Array,
    Hop,
    How,
    Instance,
    NotKnown,
    Refusal,
    is_known,
    is_real_array,
)
from jaxexplain._replay.instances import declared_field
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.models.standard_library import partial
from jaxexplain._replay.models.transformations import differentiated, jitted, mapped
from jaxexplain._replay.trees import map_tree
from jaxexplain._values.objects import loaded

EQUINOX, NN = "equinox", "equinox.nn"

model(EQUINOX, "field")(declared_field)
model(EQUINOX, "Partial")(partial)
model(EQUINOX, "filter_jit filter_checkpoint")(jitted("filter_jit", filtered=True))
model(EQUINOX, "filter_grad")(differentiated("filter_grad", False, filtered=True))
model(EQUINOX, "filter_value_and_grad")(
    differentiated("filter_value_and_grad", True, filtered=True)
)
model(EQUINOX, "filter_vmap")(mapped("filter_vmap", filtered=True))
model(f"{NN}.Dropout", "__call__")(unchanged)


@model(EQUINOX, "filter")
def arrays_of(call: Invocation) -> Hop:
    spec = call.option(1, "filter_spec")
    kinds = {"is_array": "bifck", "is_inexact_array": "fc"}
    kept = next((each for name, each in kinds.items() if spec is loaded(f"{EQUINOX}.{name}")), None)
    if kept is None or len(call.given) > 2:
        raise NotKnown

    def keep(leaf: Hop) -> Hop:
        fact = leaf.fact
        is_kept = type(fact) is Array and is_real_array(fact) and kind(fact.type.dtype) in kept
        is_open = type(fact) is Instance and fact.is_open
        return leaf if is_kept or is_open else call.made(None, leaf)

    return map_tree(call, keep, call.need(0))


@model(EQUINOX, "partition")
def partition(call: Invocation) -> Hop:
    rest = Instance(None, {"_whole": call.need(0)}, is_open=True, state="static")
    return call.pair(arrays_of(call), call.made(rest))


@model(EQUINOX, "combine")
def combine(call: Invocation) -> Hop:
    halves = sorted(
        call.args, key=lambda hop: type(hop.fact) is Instance and hop.fact.state == "static"
    )
    if len(halves) != 2 or type(halves[1].fact) is not Instance or halves[1].fact.state != "static":
        raise NotKnown
    whole = halves[1].fact.fields["_whole"]

    def either(leaf: Hop, array: Hop) -> Hop:
        return leaf if array.fact is None else array

    return map_tree(call, either, whole, halves[0])


@model(EQUINOX, "apply_updates")
def apply_updates(call: Invocation) -> Hop:
    tree, updates = call.need(0, "model"), call.need(1, "updates")
    if is_known(updates.fact):
        map_tree(call, lambda leaf, _: leaf, updates, tree)
    return call.made(tree.fact, tree, updates, how=How.LIKE)


@model(NN, "inference_mode")
@model(EQUINOX, "tree_inference")
def in_another_mode(call: Invocation) -> Hop:
    def switched(leaf: Hop) -> Hop:
        return call.unknown(leaf) if type(leaf.fact) is bool else leaf

    return map_tree(call, switched, call.need(0))


@model(NN, "make_with_state")
def with_state(call: Invocation) -> Hop:
    def make(later: Invocation) -> Hop:
        state = later.made(Instance(None, {}, is_open=True, state="state"))
        return later.pair(later.forward(call.need(0), later.args, later.kwargs), state)

    return call.native("make_with_state", make, call.need(0))


@model(f"{NN}.BatchNorm", "__call__")
def batch_norm(call: Invocation) -> Hop:
    state = call.need(2, "state")
    if is_known(state.fact) and type(state.fact) is not Instance:
        raise Refusal(state)
    return call.pair(unchanged(call), state)


@model(NN, "Sequential Lambda")
def holder_of_code(call: Invocation) -> Instance:
    cls = call.function
    name = "fn" if cls is loaded(f"{NN}.Lambda") else "layers"
    return Instance(
        cls if isinstance(cls, type) else None, {name: call.need(0, name)}, True, "layer"
    )


@model(f"{NN}.Lambda", "__call__")
def apply_function(call: Invocation) -> Hop:
    return call.invoke(setting(call, call.known(0, Instance), "fn"), call.need(1))


@model(f"{NN}.Sequential", "__call__")
def in_sequence(call: Invocation) -> Hop:
    layers, x = items_of(call, setting(call, call.known(0, Instance), "layers")), call.need(1)
    if not layers.is_whole or call.get(2, "state"):
        raise NotKnown
    for layer in layers.items:
        x = call.invoke(layer, x, key=call.kwargs.get("key") or call.made(None))
    return x
