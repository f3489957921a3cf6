"""Diffrax's solves and Equinox's loops: what they refuse, and the options that decide it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, replace, set_keyword
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._source.program import calls_of_library
from jaxexplain._source.site import Site
from jaxexplain._values.objects import attribute, package_of

_TIMES = ("t", "time")


def refused_field(evidence: Evidence) -> tuple[Any, Any, Any] | None:
    """A vector field, the state that it was given and what it returned."""
    frame = evidence.inside("diffrax", "vf")
    if frame is None or not {"self", "y", "out"} <= frame.locals.keys():
        return None
    names = frame.locals
    return attribute(names["self"], "vector_field"), names["y"], names["out"]


def ran_out_of_steps(evidence: Evidence) -> bool:
    """The solver says so from the device, in words alone."""
    return "maximum number of solver steps was reached" in evidence.message


def reversible_form(call: Site) -> tuple[str, list[Edit]] | None:
    """How to make this call fit for reverse mode, and the edits that do it."""
    if call.calls("diffrax.diffeqsolve"):
        adjoint = f"{ref('diffrax.RecursiveCheckpointAdjoint')}()"
        given = call.argument(None, "adjoint")
        summary = f"solve with `adjoint={adjoint}`, which supports reverse mode."
        return summary, [replace(given, adjoint)] if given else []
    if call.calls("equinox.internal.while_loop"):
        return 'pass `kind="checkpointed"` and a `max_steps`, which support reverse mode.', []
    return None


def forward_form(near: Site) -> tuple[str, list[Edit]] | None:
    """The same for forward mode, if the program solves with Diffrax."""
    solves = calls_of_library(near, "diffrax.diffeqsolve")
    if not solves:
        return None
    adjoint = f"{ref('diffrax.ForwardMode')}()"
    summary = f"solve with `adjoint={adjoint}`. The default adjoint is for reverse mode only."
    return summary, [set_keyword(solves[0], "adjoint", adjoint)] if len(solves) == 1 else []


def without_tolerances(evidence: Evidence) -> Any:
    """The implicit solver whose `step` failed in a root finder that has no tolerances."""
    frame = evidence.inside("diffrax", "step") if evidence.raiser == "diffrax" else None
    solver = frame.locals.get("self") if frame else None
    tolerance = attribute(attribute(solver, "root_finder"), "rtol")
    return solver if package_of(type(tolerance)) in ("diffrax", "equinox") else None


def takes_time_first(parameters: Sequence[str]) -> bool:
    """As SciPy's `solve_ivp` and Diffrax have it."""
    return len(parameters) > 1 and parameters[0] in _TIMES and parameters[1] not in _TIMES
