"""Optax: a state that is made for one tree of parameters."""

from __future__ import annotations

import operator

import jax

from jaxexplain._replay.arrays import operated
from jaxexplain._replay.facts import Array, Hop, How, Instance, Items, Refusal, is_known
from jaxexplain._replay.invocation import Adapter, Invocation, Model, adapter, model
from jaxexplain._replay.questions import applied, asked, listed
from jaxexplain._replay.trees import as_array, children, leaves, map_tree
from jaxexplain._values.annotations import annotations_of

OPTAX = "optax"
_STATE = "optimiser state"
_WITH_MOMENTS = ("adam", "rms", "lion", "lamb", "adagrad", "adabelief", "yogi", "trace")


@adapter
class Optimisers(Adapter):
    package = OPTAX

    def unlisted(self, function: object) -> Model | None:
        returns = annotations_of(function).get("return")
        return _optimiser if "GradientTransformation" in str(returns) else None


def _optimiser(call: Invocation) -> Instance:
    name = call.function.__name__
    inner = [hop.fact for hop in call.given if type(hop.fact) is Instance and hop.fact.cls is None]
    for given in call.args if name == "chain" else ():
        if is_known(given.fact) and type(given.fact) is not Instance:
            raise Refusal(given)
    has_moments = (
        any(word in name for word in _WITH_MOMENTS)
        or call.option(None, "momentum") is not None
        or any("_moments" in each.fields for each in inner)
    )

    def init(later: Invocation) -> Instance:
        params = later.need(0, "params")
        for leaf in leaves(later, params) if has_moments else ():
            as_array(leaf)
        return Instance(None, {"_params": params}, is_open=True, state=_STATE)

    def update(later: Invocation) -> Hop:
        grads, state = later.need(0, "updates"), later.need(1, "state")
        held = state.fact if type(state.fact) is Instance else None
        is_ours = held is not None and held.state == _STATE
        is_live = type(state.fact) is Items or (
            held is not None and (held.is_tuple or held.is_open)
        )
        if is_known(state.fact) and not (is_ours or is_live):
            raise Refusal(state)
        if type(grads.fact) is Instance and grads.fact.state == _STATE:
            raise Refusal(grads)
        if held and is_ours and has_moments:
            _combined(later, grads, held.fields["_params"])
        if (params := later.get(2, "params")) and "adamw" in name:
            _combined(later, grads, params)
        return later.pair(*(later.made(each.fact, each, how=How.LIKE) for each in (grads, state)))

    methods = {"init": call.native("init", init), "update": call.native("update", update)}
    return Instance(None, methods | ({"_moments": call.callee} if has_moments else {}), True)


def _combined(call: Invocation, tree: Hop, other: Hop) -> Hop:
    def add(leaf: Hop, change: Hop) -> Hop:
        if children(change.fact):
            raise Refusal(leaf, change)
        if not (as_array(leaf) and is_known(change.fact)) or change.fact is None:
            return leaf
        if type(leaf.fact) is not Array or type(change.fact) is not Array:
            return call.unknown(leaf, change)
        if leaf.fact.type.shape == change.fact.type.shape:
            return call.made(
                Array(leaf.fact.type, traced=leaf.fact.traced), leaf, change, how=How.LIKE
            )
        return operated(call, operator.add, [leaf, change])

    return map_tree(call, add, tree, other)


@model(OPTAX, "apply_updates")
def apply_updates(call: Invocation) -> Hop:
    return _combined(call, call.need(0, "params"), call.need(1, "updates"))


@model(OPTAX, "incremental_update")
def incremental_update(call: Invocation) -> Hop:
    return _combined(call, call.need(0, "new_tensors"), call.need(1, "old_tensors"))


@model(OPTAX, "global_norm")
def global_norm(call: Invocation) -> Hop:
    return asked(call, applied(jax.numpy.zeros, listed(tuple, [])))
