"""NumPyro: the sites of a model, and which of them an error is about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._source import forms
from jaxexplain._source.program import modules_mentioning
from jaxexplain._source.site import Site
from jaxexplain._values.callees import callee_of
from jaxexplain._values.objects import attribute, class_attribute, is_instance_of

_SUBSTITUTE = "numpyro.handlers.substitute"
_WRAPPERS = ("ExpandedDistribution", "Independent", "MaskedDistribution")
_SUPPORTS = {
    "_Positive": "above 0",
    "_Nonnegative": "0 or more",
    "_IntegerNonnegative": "whole numbers from 0",
    "_UnitInterval": "between 0 and 1",
    "_Boolean": "0 or 1",
    "_Simplex": "rows that sum to 1",
}


def _message_in(evidence: Evidence, local: str) -> dict[str, Any] | None:
    """The site that NumPyro held under that name where it raised."""
    last = evidence.below[-1] if evidence.below else None
    is_its_own = last and last.package == "numpyro" and last.instruction == "RAISE_VARARGS"
    held = last.locals.get(local) if last and is_its_own else None
    return held if type(held) is dict and type(held.get("name")) is str else None


def repeated_name(evidence: Evidence) -> str | None:
    held = _message_in(evidence, "msg")
    is_traced = held and evidence.below[-1].name == "postprocess_message"
    return held["name"] if held and is_traced and "unique names" in evidence.message else None


def discrete_latent(evidence: Evidence) -> tuple[str, str] | None:
    """The name and the distribution of a site that can be neither moved nor summed out."""
    held = _message_in(evidence, "v")
    kind = evidence.below[-1].locals.get("dist_name") if held else None
    return (held["name"], kind) if held and type(kind) is str else None


def sites_named(
    name: str, near: Site, *, by: Sequence[str] = ("numpyro.sample", "numpyro.deterministic")
) -> list[Site]:
    """The calls that write this name out, in the order of the source."""
    calls = (c for module in modules_mentioning(name, near) for c in module.walk(forms.Call))
    makers = (call for call in calls if call.calls(*by))
    named = ((call, call.argument(0, "name")) for call in makers)
    found = [call for call, first in named if first and _is_text(first.value, name)]
    return sorted(found, key=lambda call: call.line)


def _is_text(value: Any, text: str) -> bool:
    return type(value) is str and value == text


def observed_without_start(evidence: Evidence) -> list[tuple[str, str, str | None]] | None:
    """If no starting point was valid: each observed site, its distribution and its support."""
    last = evidence.below[-1]
    is_it = last.name == "initialize_model" and "valid initial parameters" in evidence.message
    trace = last.locals.get("model_trace") if is_it else None
    if not isinstance(trace, dict):
        return None
    observed = ((name, site["fn"]) for name, site in trace.items() if site.get("is_observed"))
    return [(name, type(_base(fn)).__name__, _support(_base(fn))) for name, fn in observed]


def _base(distribution: Any) -> Any:
    while type(distribution).__name__ in _WRAPPERS:
        distribution = attribute(distribution, "base_dist")
    return distribution


def _support(distribution: Any) -> str | None:
    constraint = class_attribute(type(distribution), "support")
    return _SUPPORTS.get(type(constraint).__name__)


def inconsistent_plate(evidence: Evidence) -> str | None:
    last = evidence.below[-1]
    name = attribute(last.locals.get("frame"), "name") if last.name == "_setup_prototype" else None
    return name if type(name) is str and type(evidence.error) is AssertionError else None


def substituted(evidence: Evidence) -> dict[str, Any]:
    """The values that handlers in flight put in place of the model's own, by their sites."""
    handlers = (frame.locals.get("self") for frame in evidence.stack if frame.package == "numpyro")
    given = (attribute(h, "data") for h in handlers if is_instance_of(h, _SUBSTITUTE))
    return {name: value for data in given if type(data) is dict for name, value in data.items()}


def arguments_of_invalid_model(evidence: Evidence) -> dict[str, Any]:
    """By name, if a distribution refused a parameter or no starting point was valid."""
    if not evidence.below or evidence.below[-1].package != "numpyro":
        return {}
    if "got invalid" not in evidence.message and observed_without_start(evidence) is None:
        return {}
    names = next((f.locals for f in evidence.stack if f.name == "initialize_model"), {})
    model, args = callee_of(names.get("model")), names.get("model_args") or ()
    given = {model.parameter(n): each for n, each in enumerate(args)} if model else {}
    return given | (names.get("model_kwargs") or {})
