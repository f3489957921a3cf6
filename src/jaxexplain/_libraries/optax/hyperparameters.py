"""Optax's `inject_hyperparams`, which makes an array of every number that it is not told about."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from jaxexplain._edits.operations import Edit, quoted, set_keyword
from jaxexplain._evidence.calls import members_of
from jaxexplain._source import forms

if TYPE_CHECKING:
    from jaxexplain._evidence.evidence import Evidence


def keep_hyperparameter_static(
    evidence: Evidence, names: Iterable[str]
) -> tuple[str, list[Edit]] | None:
    """The `static_args` that keep these names out of the optimiser's state, as code and edits."""
    frames = (f for f in evidence.stack if f.package == "optax" and "inject" in f.code.co_qualname)
    held = [frame.locals.get("hparams") for frame in frames]
    injected = [name for name in names if any(type(h) is dict and name in h for h in held)]
    return static_form(evidence, injected)


def called_as_schedule(evidence: Evidence) -> str | None:
    """A mask that it was calling."""
    frames = [f for f in evidence.below if f.package == "optax" and "inject" in f.code.co_qualname]
    held = (frame.locals.get("sched_hps") for frame in frames)
    names = (name for each in held if type(each) is dict for name in each if "mask" in name)
    return next(names, None)


def static_form(evidence: Evidence, injected: list[str]) -> tuple[str, list[Edit]] | None:
    site = evidence.site
    if not injected or site is None:
        return None
    calls = site.module.walk(forms.Call)
    found = [call for call in calls if call.calls("optax.inject_hyperparams")]
    written = found[0].argument(1, "static_args") if len(found) == 1 else None
    present = written.value if written else ()
    members = [*members_of(present), *injected]
    text = f"({', '.join(quoted(name, site) for name in members)}{',' * (len(members) == 1)})"
    edits = [set_keyword(found[0], "static_args", text, 1)] if len(found) == 1 else []
    return f"static_args={text}", edits
