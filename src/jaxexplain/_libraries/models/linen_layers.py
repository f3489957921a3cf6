"""Flax linen's own layers."""

from __future__ import annotations

from typing import Any

from jaxexplain._evidence.replay.arrays import apply
from jaxexplain._evidence.replay.containers import get_attribute
from jaxexplain._evidence.replay.facts import Array, Entries, Hop, Instance, Refusal
from jaxexplain._evidence.replay.invocation import Invocation, Model, model, model_for
from jaxexplain._evidence.replay.models.control_flow import scanned
from jaxexplain._evidence.replay.models.transformations import Axis
from jaxexplain._evidence.replay.models.tree_functions import check_callable
from jaxexplain._jax.operations.random import one_key
from jaxexplain._jax.operations.table import (
    NotKnown,
    Refused,
    array,
    arrays,
    axis_in,
    broadcast,
    dtype_of,
    integer,
    integers,
    of_rank,
    shape_of,
)
from jaxexplain._libraries.models.layers import (
    attended,
    attention_inputs,
    cell,
    convolved,
    dense,
    embedded,
    first_carry,
    floating,
    forward,
    function,
    in_sequence,
    pooled,
    same,
    setting,
    upsampled,
    weight_between,
)
from jaxexplain._libraries.models.linen import BINDING, LINEN, stored
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.objects import class_attribute


def _weighted(run: Model) -> Model:
    def weighted(call: Invocation) -> Hop:
        if len(call.args) < 2 or type(call.args[0].fact) is not Instance:
            raise NotKnown
        for name, given in call.args[0].fact.fields.items():
            if name.endswith("_init") and given.fact is not None:
                check_callable(given)
        result: Hop = run(call)
        stored(call, "params", "_kernel", weight_between(call, call.args[1], result))
        return result

    return weighted


def _attention(
    query: Any, key: Any, value: Any, mask: Any, heads: Any, inner: Any, features: Any
) -> ArrayType:
    given = of_rank(array(query), 2)
    width = given.shape[-1] if inner is None else integer(inner)
    if not integer(heads) or width % heads:
        raise Refused(query, heads, sizes=(width, heads))
    return attended(
        given, key, value, mask, heads, given.shape[-1] if features is None else features
    )


def _attend(call: Invocation, inputs: list[Hop], mask: Hop | None) -> Hop:
    held = [
        setting(call, call.args[0].fact, name)
        for name in ("num_heads", "qkv_features", "out_features")
    ]
    if setting(call, call.args[0].fact, "decode").fact is not False:
        mask = None
    return apply(call, _attention, [*inputs, mask or call.made(None), *held], library="jax")


def _cross_attention(call: Invocation) -> Hop:
    inputs = attention_inputs(call, "inputs_q", "inputs_k", "inputs_v")
    return _attend(call, inputs, None if "inputs_kv" in call.kwargs else call.kwargs.get("mask"))


def _convolution(x: Any, input_dilation: Any, *settings: Any) -> ArrayType:
    if input_dilation not in (1, None):
        raise NotKnown
    return convolved(x, *settings)


def _general(x: Any, features: Any, axis: Any) -> ArrayType:
    given = array(x)
    axes = [axis_in(given, each) for each in integers(axis)]
    return floating(
        (*(n for at, n in enumerate(given.shape) if at not in axes), *shape_of(features))
    )


_SLIDING = ("features", "kernel_size", "strides", "padding", "kernel_dilation")
model(f"{LINEN}.DenseGeneral", "__call__")(_weighted(forward(_general, "features", "axis")))
model(f"{LINEN}.ConvTranspose", "__call__")(_weighted(forward(upsampled, *_SLIDING)))
model(f"{LINEN}.Dense", "__call__")(_weighted(forward(dense, "features")))
model(f"{LINEN}.Conv", "__call__")(_weighted(forward(_convolution, "input_dilation", *_SLIDING)))
model(f"{LINEN}.Embed", "__call__")(forward(embedded, "features"))
model(f"{LINEN}.Embed", "attend")(forward(dense, "num_embeddings", "features"))
for _name in ("LayerNorm", "RMSNorm", "GroupNorm"):
    model(f"{LINEN}.{_name}", "__call__")(_weighted(forward(lambda x: of_rank(array(x), 1))))
model(f"{LINEN}.MultiHeadDotProductAttention", "__call__")(_weighted(_cross_attention))
model(f"{LINEN}.SelfAttention", "__call__")(
    _weighted(lambda call: _attend(call, [call.need(1)] * 3, call.get(2, "mask")))
)
for _name in ("GRUCell", "LSTMCell", "OptimizedLSTMCell"):
    model(f"{LINEN}.{_name}", "__call__")(cell(is_paired="LSTM" in _name))
    model(f"{LINEN}.{_name}", "initialize_carry")(first_carry("features", 2, "LSTM" in _name))
model(f"{LINEN}.Sequential", "__call__")(in_sequence)
model(LINEN, "avg_pool max_pool")(function(pooled))


def _mode(call: Invocation, name: str) -> Hop:
    """A switch that is given either to the constructor or to the call."""
    given = [each for each in (call.get(2, name), call.args[0].fact.fields.get(name))
             if each and each.fact is not None]  # fmt: skip
    if len(given) != 1 or (type(given[0].fact) is Array and given[0].fact.traced):
        raise Refusal(*given, call.args[0])
    return given[0]


@model(f"{LINEN}.Dropout", "__call__")
def dropout(call: Invocation) -> Hop:
    binding, switch = call.machine.context.get(BINDING), _mode(call, "deterministic")
    is_drawn = switch.fact is False and setting(call, call.args[0].fact, "rate").fact != 0
    if is_drawn and binding and not binding.store.is_new and not call.kwargs.get("rng"):
        if binding.rngs is None:
            raise Refusal(switch, binding.store.root)
        for key in binding.rngs.fact.entries.values() if type(binding.rngs.fact) is Entries else ():
            apply(call, one_key, [key])
    return forward(same)(call)  # type: ignore[no-any-return]


@model(f"{LINEN}.BatchNorm", "__call__")
def batch_norm(call: Invocation) -> Hop:
    binding, switch = call.machine.context.get(BINDING), _mode(call, "use_running_average")
    result: Hop = _weighted(forward(lambda x: of_rank(array(x), 1)))(call)
    stored(call, "batch_stats", "_mean", weight_between(call, result, result))
    if switch.fact is False and binding and not binding.store.is_new and binding.mutable is None:
        raise Refusal(switch, binding.store.root)
    return result


def _feature_axes(call: Invocation, core: Hop) -> Any:
    cls = getattr(core.fact, "cls", None)
    if cls is not None and model_for(class_attribute(cls, "initialize_carry")):
        return 1
    return get_attribute(call, core, "num_feature_axes").fact


@model(f"{LINEN}.RNN", "__call__")
def recurrent(call: Invocation) -> Hop:
    owner, inputs = call.need(0), call.need(1, "inputs")
    if type(owner.fact) is not Instance or type(inputs.fact) is not Array:
        raise NotKnown
    core = setting(call, owner.fact, "cell")
    is_time_first, gives_carry = (
        call.option(None, name, setting(call, owner.fact, name).fact)
        for name in ("time_major", "return_carry")
    )
    if (
        _feature_axes(call, core) != 1
        or type(is_time_first) is not bool
        or type(gives_carry) is not bool
    ):
        raise NotKnown
    time = 0 if is_time_first else -2
    axis = Axis(call, "RNN")
    step = axis.sliced(inputs, time)
    carry = call.kwargs.get("initial_carry")
    if carry is None or carry.fact is None:
        start = get_attribute(call, core, "initialize_carry")
        carry = call.invoke(start, call.unknown(label="key"), get_attribute(call, step, "shape"))
    carry, output = scanned(call, "RNN", core, carry, step)
    outputs = axis.stacked(output, 0 if is_time_first else len(inputs.fact.type.shape) - 2)
    return call.pair(carry, outputs) if gives_carry else outputs


def _mask(
    query_input: Any, key_input: Any, pairwise_fn: Any = None, *, dtype: Any = None
) -> ArrayType:
    rows, columns = (of_rank(each, 1).shape for each in arrays(query_input, key_input))
    shape = broadcast(
        floating((*rows[:-1], 1, rows[-1], 1)), floating((*columns[:-1], 1, 1, columns[-1]))
    )
    return ArrayType(shape, dtype_of(dtype))


def _causal_mask(x: Any, *, dtype: Any = None) -> ArrayType:
    return _mask(x, x, dtype=dtype)


def _combined_masks(*masks: Any, dtype: Any = None) -> ArrayType | None:
    given = arrays(*(mask for mask in masks if mask is not None))
    if len({len(mask.shape) for mask in given}) > 1:
        raise Refused(*given)
    return ArrayType(broadcast(*given), dtype_of(dtype)) if given else None


model(LINEN, "make_attention_mask")(function(_mask))
model(LINEN, "make_causal_mask")(function(_causal_mask))
model(LINEN, "combine_masks")(function(_combined_masks))
