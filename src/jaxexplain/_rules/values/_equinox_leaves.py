"""Fixes for a leaf of an Equinox model that is no array."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._libraries import equinox
from jaxexplain._libraries.stateful import raw_name
from jaxexplain._rules.conversion import rewritten
from jaxexplain._rules.static import filtered_transformation, static_field
from jaxexplain._source import forms


def is_in_model(suspect: Suspect) -> bool:
    return any(equinox.is_module(place.value) for place in suspect.place.lineage())


def for_equinox(suspects: list[Suspect]) -> list[Candidate | None]:
    called = suspects[0].call and suspects[0].call.site and suspects[0].call.site.called
    if called and called.calls("equinox.filter_vmap"):
        axes = f"in_axes={ref('equinox.if_array')}(0)"
        return [Candidate("a bare axis maps every leaf of the model. Map only its arrays.", axes)]
    filtered = filtered_transformation(suspects) or _filter_model(suspects[0])
    field, function = static_field(suspects), suspects[0].receiver
    if field is None or not field.edits:  # the class is Equinox's own
        return [filtered]
    # Transformations of JAX's own inside the function would fail next.
    names = function.walk(forms.Attribute, forms.Name) if function else ()
    is_enough = filtered.edits and all(raw_name(name) in (None, "jit", "vmap") for name in names)
    return [filtered, field] if is_enough else [field, filtered]


def _filter_model(suspect: Suspect) -> Candidate:
    call, is_array = suspect.call, ref("equinox.is_array")
    if call and call.package == "optax" and suspect.site:
        template = f"{ref('equinox.filter')}({{}}, {is_array})"
        fix = rewritten([suspect.root], "give the optimiser only the model's arrays.", template)
        check = "that the gradients have the same leaves: filter both alike"
        return Candidate(fix.summary, fix.code, fix.edits, check=check)
    return Candidate(
        "split the model: pass its arrays through JAX, and close over the rest.",
        f"arrays, rest = {ref('equinox.partition')}(model, {is_array})\n"
        f"model = {ref('equinox.combine')}(arrays, rest)  # inside the function",
    )
