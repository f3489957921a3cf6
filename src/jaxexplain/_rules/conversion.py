"""Fixes that convert a value. In their templates, `{}` stands for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import Edit
from jaxexplain._edits.templates import rewrite
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._evidence.trail import Step
from jaxexplain._evidence.values import Value
from jaxexplain._rules.risks import joined
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._source.variables import is_filled_later, reads_like

MAX_CONVERSIONS = 8


def rewritten(
    values: Sequence[Value], summary: str, template: str, *, check: str | None = None
) -> Candidate:
    """Convert these operands where they stand."""
    edits = [rewrite(site, template) for v in values if (site := expression_of(v))]
    code = template.replace("{}", code_of(values[0]))
    edits = edits if len(edits) == len(values) else []
    return Candidate(summary, code, edits, check=check)


def made_to_fit(
    values: Sequence[Value], summary: str, template: str, **options: str | None
) -> Candidate:
    """A cast, a new axis or the like, which ends the error whatever its cause."""
    return replace(rewritten(values, summary, template, **options), only_fits=True)


def converted(
    suspects: Sequence[Suspect],
    summary: str,
    template: str,
    convert: Callable[[Site], Edit | None] | None = None,
    *,
    check: str | None,
    at_origin: bool = False,
) -> Candidate:
    """Convert each suspect, with `convert` where the template alone will not do.

    The expression to change is the one nearest to its use, which no other code sees. With
    `at_origin` it is the one that made the value, for a result that can do all that it could.
    """
    code = template.replace("{}", short_name(suspects[0]))
    steps = [_step_for(suspect, at_origin) for suspect in suspects[:MAX_CONVERSIONS]]
    found = {step.site: step for step in steps if step}
    made = (convert(site) if convert else rewrite(site, template) for site in found)
    edits = list(filter(None, made))
    is_complete = all(steps) and len(edits) == len(found)
    if not is_complete or (len(suspects) > MAX_CONVERSIONS and len(found) > 1):
        return Candidate(summary, code)
    if any(step != _step_for(each, False) for step, each in zip(steps, suspects, strict=False)):
        check = joined(check, "that all else that reads it can take the new value")
    return Candidate(summary, code, edits, check=check)


def _step_for(suspect: Suspect, at_origin: bool) -> Step | None:
    exact = [step for step in suspect.trail if not step.keys]
    made = [
        step
        for step in takewhile(lambda step: at_origin and not is_filled_later(step.site), exact)
        if step.site.parent.is_a(forms.Assignment, forms.Return) and not _is_shared(step)
    ]
    return next(iter(made[-1:] or exact), None)


def _is_shared(step: Step) -> bool:
    """Whether the expression also makes other values, which the conversion might not suit."""
    calls = step.finished_calls
    return any(call.called and len(reads_like(call.called)) > 1 for call in calls) or any(
        site.enclosing(forms.For, forms.While, forms.Comprehension) for site in (step.site, *calls)
    )


def advice(remedy: Candidate) -> Candidate:
    """The same fix, without its patch."""
    return replace(remedy, edits=())


def expression_of(value: Value) -> Site | None:
    """The expression that reads this very value, and not something that holds it."""
    site, keys = value.nearest
    return site if site and not keys and not site.is_target else None


def code_of(value: Value) -> str:
    """The value in example code, in brackets unless it can take a `.T` or a subscript."""
    site = expression_of(value)
    if site and site.is_a(forms.Binary, forms.Comparison, forms.Unary):
        return f"({site.code})"
    return site.code if site else value.path


def short_name(suspect: Suspect) -> str:
    """Something short to call the value in a line of example code."""
    site, _ = suspect.nearest
    name = suspect.written if site and site.path else suspect.path
    return name if len(name) <= 32 and " " not in name and "(" not in name else "x"
