"""Keras 3 on JAX: its frames, its layers, and the graph of its symbolic tensors."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._source.frames import Frame
from jaxexplain._values.arrays import array_type
from jaxexplain._values.objects import attribute, is_a, is_instance_of

Shape = tuple[int | None, ...]
MAX_LAYERS = 500


def running(evidence: Evidence, cls: str, *methods: str) -> list[Frame]:
    """The frames below the user's in which an instance of a class runs, innermost first."""
    frames = (f for _, each in evidence.attempts for f in each if f.package == "keras")
    called = [f for f in frames if f.name in methods and is_instance_of(f.locals.get("self"), cls)]
    return called[::-1]


def shape_of(tensor: object) -> Shape | None:
    if is_instance_of(tensor, "keras.KerasTensor"):
        shape = attribute(tensor, "_shape")
        return shape if type(shape) is tuple else None
    found = array_type(tensor)
    return found.shape if found else None


def way_back(tensor: object) -> Iterator[tuple[Any, Shape, bool]]:
    """The layers before a symbolic tensor: each with the shape it gives, and if that is new."""
    for _ in range(MAX_LAYERS):
        history, shape = attribute(tensor, "_keras_history"), shape_of(tensor)
        if not is_a(history, tuple) or shape is None:
            return
        layer, index, _ = history
        given = given_to(layer, index)
        alike = [each for each in given if shape_of(each) == shape]
        yield layer, shape, not alike
        if not (alike or len(given) == 1):
            return
        tensor = (alike or given)[0]


def given_to(layer: object, call: int) -> list[Any]:
    """The symbolic tensors of one of the calls of a layer."""
    node = next(islice(_listed(layer, "_inbound_nodes"), call, None), None)
    return _listed(attribute(node, "arguments"), "keras_tensors")


def ends_of(model: object, which: str) -> list[Any]:
    """The symbolic "inputs" or "outputs" of a functional or a sequential model."""
    return _listed(model, f"_{which}") or _listed(attribute(model, "_functional"), f"_{which}")


def settings_of(layer: object) -> dict[str, Any]:
    """The arguments that it was made with, if Keras has kept them."""
    if is_instance_of(layer, "keras.layers.InputLayer"):
        shape = attribute(layer, "_batch_shape")
        return {"shape": shape[1:]} if type(shape) is tuple else {}
    kept = attribute(attribute(layer, "_auto_config"), "config")
    return kept if type(kept) is dict else {}


def _listed(holder: object, name: str) -> list[Any]:
    found = attribute(holder, name)
    return [*list.__iter__(found)] if is_a(found, list) else []
