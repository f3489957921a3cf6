"""Equinox: a model is a pytree with leaves of any kind, for transformations that filter them."""

from __future__ import annotations

from typing import Any

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, replace
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origins_at
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.facts import Hop, part
from jaxexplain._source.site import Site
from jaxexplain._values.objects import attribute, class_attribute, is_instance_of, is_subclass_of
from jaxexplain._values.signatures import accepts
from jaxexplain._values.trees import type_of

_FILTERED = (
    *("jit", "vmap", "pmap", "checkpoint", "eval_shape"),
    *("grad", "value_and_grad", "jacfwd", "jacrev"),
)
_GRADIENTS = ("filter_grad", "filter_value_and_grad")


def is_module(value: object) -> bool:
    return is_subclass_of(type_of(value), "equinox.Module")


def refused_store(evidence: Evidence) -> tuple[Any, str | None]:
    """The module and the name, if it would not have an attribute set."""
    frame = evidence.inside("equinox", "__setattr__")
    if frame is None or not isinstance(evidence.error, AttributeError):
        return None, None
    return frame.locals.get("self"), frame.locals.get("name")


def is_static_field(module: Any, name: str) -> bool:
    fields = class_attribute(type(module), "__dataclass_fields__")
    return type(fields) is dict and name in fields and bool(fields[name].metadata.get("static"))


def unset_fields(evidence: Evidence) -> list[str]:
    """Those of the module that was being made, if Equinox objected to them."""
    frame = evidence.below[-1]
    module = frame.locals.get("self") if frame.package == "equinox" else None
    if not (is_module(module) and "not initiali" in evidence.message):
        return []
    fields = class_attribute(type(module), "__dataclass_fields__")
    return [name for name in fields if attribute(module, name) is UNKNOWN]


def bare_function_in_sequence(evidence: Evidence) -> Any:
    """The layer of a `Sequential` that refused its `key`. None if there is none."""
    frame = evidence.inside("equinox", "__call__")
    names = frame.locals if frame and isinstance(evidence.error, TypeError) else {}
    is_sequence = is_instance_of(names.get("self"), "equinox.nn.Sequential")
    layer = names.get("layer") if is_sequence else None
    return None if layer is None or is_module(layer) or accepts(layer, 1, ["key"]) else layer


def filtered_form(call: Call) -> tuple[str, list[Edit]] | None:
    """Equinox's counterpart of a JAX transformation, and the edit to it if no option is lost."""
    if call.package != "jax" or call.name not in _FILTERED or call.option("argnums", 0) != 0:
        return None
    name = ref(f"equinox.filter_{call.name}")
    if not call.is_transformed:
        called = call.site.called if call.site and call.direct else None
        return name, [replace(called, name)] if called else []
    application = application_of(call)
    if application is None:
        return name, []
    options = {*getattr(application.site.form, "keywords", ())}
    is_plain = options <= {"has_aux", "axis_name"} and not application.site.argument(1)
    return name, [replace(application.transformation, name)] if is_plain else []


def filtered_out(gap: Value) -> Site | None:
    """For a None that a filtered gradient has in place of a leaf: where that leaf was made."""
    gradient = gap.whole and gap.whole.hop
    origins = origins_at(gap.site) if gap.site else None
    if not (gradient and origins and gradient.birth.label in _GRADIENTS):
        return None
    leaf: Hop | None = gradient.birth.sources[0]  # what it is taken with respect to
    for key in gap.keys:
        leaf = leaf and part(leaf.fact, key)
    return origins.site_of(leaf.birth) if leaf else None


def looked_into_leaf(evidence: Evidence) -> bool:
    """`tree_at` gives its function a stand-in for each leaf."""
    return "'_LeafWrapper'" in evidence.message


def uneven_replacement(evidence: Evidence) -> tuple[int, int] | None:
    """How many parts `tree_at` picked and how many it was given, if those differ."""
    frame = evidence.inside("equinox", "tree_at")
    both = [frame.locals.get(name) for name in ("nodes", "replace")] if frame else []
    counts = [len(each) for each in both if type(each) in (list, tuple)]  # type: ignore[arg-type]
    return (counts[0], counts[1]) if len({*counts}) == 2 else None


def wants_first_by_position(evidence: Evidence) -> bool:
    """Its filtered gradients say so."""
    return evidence.raiser == "equinox" and "first argument passed by position" in evidence.message
