"""What an `init` or an `update` of Optax's needed, and was not given."""

from __future__ import annotations

import re
from typing import Any

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._guard import UNKNOWN
from jaxexplain._source.frames import Frame
from jaxexplain._values.objects import attribute, package_of
from jaxexplain._values.trees import Place, Walker, leaves

# What each extra argument of Optax's own transformations is, in the usual names.
EXTRAS = {"value": "loss", "grad": "grads", "value_fn": "loss_fn"}
SEARCHING = ("scale_by_lbfgs",)  # as a rule, a line search follows these
_MOMENTS = ("mu", "nu", "trace", "sum_of_squares")
_NEEDS_KEYWORDS = re.compile(
    r"(\w+)\.<locals>\.\w+\(\) missing \d+ required keyword-only [^:]+: (.*)"
)


def missing_extras(evidence: Evidence) -> tuple[str, list[str]] | None:
    """The transformation and the keywords that it lacks. Its frame was never made."""
    found = _NEEDS_KEYWORDS.match(evidence.message) if type(evidence.error) is TypeError else None
    return (found[1], re.findall(r"'(\w+)'", found[2])) if found else None


def unknown_labels(evidence: Evidence) -> tuple[list[Place], list[Any]] | None:
    """The labels that `multi_transform` has no transformation for, and those that it has."""
    last = evidence.below[-1] if evidence.below else None
    names = last.locals if last and last.instruction == "RAISE_VARARGS" else {}
    known = names.get("transforms")
    if type(known) is not dict or "labels" not in names:
        return None
    places = [p for p in leaves(names["labels"]) if type(p.value) is str and p.value not in known]
    return (places, [*known]) if places else None


def parameters_like(state: Any) -> Any:
    """A tree in an optimiser's state that has the parameters' structure, or UNKNOWN."""
    holders = Walker().find(
        state,
        lambda node: (
            package_of(type(node)) == "optax"
            and any(attribute(node, name) is not UNKNOWN for name in _MOMENTS)
        ),
    )
    held = (attribute(place.value, name) for place in holders for name in _MOMENTS)
    return next((tree for tree in held if tree is not UNKNOWN), UNKNOWN)


def needing_params(evidence: Evidence) -> str | None:
    """The name of the innermost transformation, if it failed for want of `params`."""
    updates = [frame for frame in evidence.below if _is_update(frame)]
    if not updates or updates[-1].locals.get("params", UNKNOWN) is not None:
        return None
    update, text = updates[-1], evidence.message
    if update.name == "apply_updates" or "argument" in text.partition("`")[0]:
        return None
    # Most of them check. The others trip over the None, or map over it as a whole tree.
    inner = evidence.below[evidence.below.index(update) + 1 :]
    is_wanted = any(map(_maps_over_none, inner)) if inner else "param" in text or "None" in text
    return update.code.co_qualname.partition(".")[0] if is_wanted else None


def _is_update(frame: Frame) -> bool:
    takes_params = "params" in frame.code.co_varnames[:4]
    return frame.package == "optax" and "update" in frame.name and takes_params


def _maps_over_none(frame: Frame) -> bool:
    rest = frame.locals.get("rest") if frame.name in ("map", "tree_map") else None
    return type(rest) is tuple and any(tree is None for tree in (frame.locals.get("tree"), *rest))
