"""The layers of Flax linen that depend on the call of `apply`, or that call the user's modules."""

from __future__ import annotations

from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._libraries.flax.replay_linen import LINEN, Modules, binding_of
from jaxexplain._libraries.parameters import check_key, in_sequence, setting, unchanged
from jaxexplain._replay.containers import get_attribute
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Hop,
    Instance,
    NotKnown,
    Refusal,
    class_of,
    is_known,
)
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.models.control_flow import scanned
from jaxexplain._replay.models.transformations import Axis

model(f"{LINEN}.Sequential", "__call__")(in_sequence)


def _mode(call: Invocation, name: str) -> Hop:
    """A switch that is given either to the constructor or to the call."""
    both = (call.get(2, name), call.known(0, Instance).fields.get(name))
    given = [each for each in both if each and each.fact is not None]
    if not all(is_known(each.fact) for each in given):
        return call.unknown()
    if len(given) != 1 or (type(given[0].fact) is Array and given[0].fact.traced):
        raise Refusal(*given, call.args[0])
    return given[0]


@model(f"{LINEN}.Dropout", "__call__")
def dropout(call: Invocation) -> Hop:
    binding, switch = binding_of(call), _mode(call, "deterministic")
    rate = setting(call, call.known(0, Instance), "rate").fact
    is_drawn = switch.fact is False and type(rate) is float and 0 < rate < 1
    if is_drawn and binding and not binding.store.is_new and not call.kwargs.get("rng"):
        if binding.rngs is None:
            raise Refusal(switch, binding.store.root)
        for key in binding.rngs.fact.entries.values() if type(binding.rngs.fact) is Entries else ():
            check_key(call, key)
    return unchanged(call)


@model(f"{LINEN}.BatchNorm", "__call__")
def batch_norm(call: Invocation) -> Hop:
    binding, switch = binding_of(call), _mode(call, "use_running_average")
    if switch.fact is False and binding and not binding.store.is_new and binding.mutable is None:
        raise Refusal(switch, binding.store.root)
    return Modules().ask(call, "__call__")


@model(f"{LINEN}.RNN", "__call__")
def recurrent(call: Invocation) -> Hop:
    layer, inputs = call.known(0, Instance), call.known(1, Array, "inputs")
    core = setting(call, layer, "cell")
    is_time_first, gives_carry = (
        call.option(None, name, setting(call, layer, name).fact)
        for name in ("time_major", "return_carry")
    )
    cls = class_of(core.fact)
    axes = (
        1
        if is_pure(cls) and "Conv" not in getattr(cls, "__name__", "")
        else get_attribute(call, core, "num_feature_axes").fact
    )
    if axes != 1 or type(is_time_first) is not bool or type(gives_carry) is not bool:
        raise NotKnown
    axis = Axis(call, "RNN")
    step = axis.sliced(call.need(1, "inputs"), 0 if is_time_first else -2)
    carry = call.kwargs.get("initial_carry")
    if carry is None or carry.fact is None:
        start = get_attribute(call, core, "initialize_carry")
        carry = call.invoke(start, call.unknown(label="key"), get_attribute(call, step, "shape"))
    carry, output = scanned(call, "RNN", core, carry, step)
    outputs = axis.stacked(output, 0 if is_time_first else len(inputs.type.shape) - 2)
    return call.pair(carry, outputs) if gives_carry else outputs
