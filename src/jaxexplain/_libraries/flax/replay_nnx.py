"""Flax NNX in a replay: modules that hold their variables. A variable is taken for its array."""

from __future__ import annotations

from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._libraries.parameters import in_sequence, unchanged
from jaxexplain._replay.escaping import may_have_changed
from jaxexplain._replay.facts import (
    VARIABLE,
    Fact,
    Hop,
    How,
    Instance,
    Items,
    NotKnown,
    Refusal,
    class_of,
    holder,
    is_known,
    is_real_array,
)
from jaxexplain._replay.invocation import Adapter, Invocation, Model, adapter, model
from jaxexplain._replay.libraries import call_pure
from jaxexplain._replay.models.builtins import copied
from jaxexplain._replay.models.transformations import differentiated, jitted, mapped
from jaxexplain._replay.questions import applied, fixed, pending
from jaxexplain._values.objects import is_subclass_of, loaded

NNX = "flax.nnx"
_MODES = ("deterministic", "use_running_average", "decode")


def _is_module(fact: Fact) -> bool:
    cls = class_of(fact)
    return cls is not None and is_subclass_of(cls, f"{NNX}.Module")


def _state_of(call: Invocation, module: Hop, kind: str = "state") -> Hop:
    if not _is_module(module.fact):
        return module if kind == "state" else call.unknown(module)
    return call.made(Instance(None, {"_module": module}, is_open=True, state=kind), module)


def _kind(hop: Hop) -> object:
    return hop.fact.state if type(hop.fact) is Instance else "another"


model(NNX, "jit remat")(jitted("nnx.jit", is_shared=_is_module))
model(NNX, "grad")(differentiated("nnx.grad", False, True, _state_of))
model(NNX, "value_and_grad")(differentiated("nnx.value_and_grad", True, True, _state_of))
model(NNX, "vmap")(mapped("nnx.vmap", filtered=True))
model(f"{NNX}.Dropout", "__call__")(unchanged)
model(f"{NNX}.Sequential", "__call__")(in_sequence)


@model(NNX, "Rngs")
def streams(call: Invocation) -> Hop:
    """Its seeds decide no shape."""
    return pending(call, applied(call.function, fixed(0)), loaded(f"{NNX}.Rngs"))


@adapter
class Layers(Adapter):
    base, package = f"{NNX}.Module", "flax"

    def unlisted(self, function: object) -> Model | None:
        is_layer = isinstance(function, type) and is_subclass_of(function, f"{NNX}.Module")
        return _layer if is_layer and is_pure(function) else None


def _layer(call: Invocation) -> Hop:
    given = call.kwargs.get("rngs")
    if given and (not is_known(given.fact) or class_of(given.fact) is loaded(f"{NNX}.Rngs")):
        rngs = streams(call.again(call.made(loaded(f"{NNX}.Rngs")), []))
        call = call.again(call.callee, call.args, call.kwargs | {"rngs": rngs})
    return call_pure(call)


@model(NNX, "Param Variable BatchStat Cache data")
def variable(call: Invocation) -> Hop:
    given = call.need(0, "value")
    if not is_real_array(given.fact) and call.function is not loaded(f"{NNX}.data"):
        raise NotKnown
    return call.made(given.fact, given, how=How.READ, label=VARIABLE)


@model(NNX, "List")
def as_list(call: Invocation) -> Items:
    return copied(call, call.args[0], list) if call.args else Items(list, [])


@model(NNX, "Sequential")
def sequence(call: Invocation) -> Instance:
    return Instance(
        loaded(f"{NNX}.Sequential"), {"layers": call.made(Items(list, call.args))}, True, "layer"
    )


@model(f"{NNX}.Module", "eval train set_attributes")
def switch_mode(call: Invocation) -> None:
    may_have_changed(call, call.args[:1], [*_MODES, *call.kwargs])


@model(NNX, "split")
def split(call: Invocation) -> Hop:
    module = call.need(0)
    if not _is_module(module.fact):
        raise NotKnown
    states = [_state_of(call, module) for _ in call.args[1:] or call.args]
    return call.pair(_state_of(call, module, "graph"), *states)


@model(NNX, "state")
def state(call: Invocation) -> Hop:
    if not _is_module(call.need(0).fact) or len(call.args) > 2:
        raise NotKnown
    return _state_of(call, call.need(0))


@model(NNX, "merge")
def merge(call: Invocation) -> Hop:
    graph = call.need(0)
    if _kind(graph) == "graph" and all(_kind(each) == "state" for each in call.args[1:]):
        module = call.known(0, Instance).fields["_module"]
        return call.made(module.fact, module, *call.args, how=How.READ)
    if is_known(graph.fact) and _kind(graph) not in (None, "graph"):
        raise Refusal(graph)
    raise NotKnown


@model(NNX, "Optimizer")
def optimiser(call: Invocation) -> Instance:
    module, rule = call.need(0, "model"), call.need(1, "tx")
    if is_known(rule.fact) and (type(rule.fact) is not Instance or _is_module(rule.fact)):
        raise Refusal(rule)
    if type(module.fact) is Instance and module.fact.cls is None and module.fact.state is None:
        raise Refusal(module)

    def update(inner: Invocation) -> Hop:
        grads = inner.kwargs.get("grads") or inner.need(max(len(inner.args) - 1, 0))
        if _is_module(grads.fact) or (is_known(grads.fact) and holder(grads.fact) is None):
            raise Refusal(grads)
        if inner.args[1:] and _kind(inner.args[0]) == "state":
            raise Refusal(inner.args[0])
        return inner.unknown(inner.callee)

    return Instance(None, {"update": call.native("update", update, module)}, is_open=True)
