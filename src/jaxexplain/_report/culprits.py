"""The words for the values that a finding blames."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._diagnosis import Culprit
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import Step
from jaxexplain._evidence.values import Value
from jaxexplain._rules.finding import Blame, Finding
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import describe


def culprits_in(finding: Finding, marked: Site | None, has_sides: bool) -> Iterator[Culprit]:
    for each in finding.culprits:
        if isinstance(each, Culprit):
            yield each
            continue
        value = each.value
        alias, birth = (_alias(value), _birth(value, marked)) if each.is_followed else ("", "")
        what, name = each.what or describe(value.value), value.own_name
        what += f" {each.when}" if each.when else ""
        # The headline and the sides may have said all that there is to say of it.
        rest = f"{alias * (name == value.path)}{birth * (not has_sides)}{each.remark}"
        brief = f"is {what}{rest}"
        if what in (describe(value.value), str(value.type)) and _is_told(value, finding):
            brief = f"is {rest.removeprefix(', ').removeprefix('and is ')}" * bool(rest)
        own = None if name == value.path else name
        yield Culprit(value.path, f"is {what}{alias}{birth}{each.remark}", value.steps, own, brief)


def _is_told(value: Value, finding: Finding) -> bool:
    """Whether the headline gives its shape or its dtype, and no other is in dispute."""
    found, message = value.type if is_array(value.value) else None, finding.message
    if found is None or f"`{value.path}`" not in message:
        return False
    has_dtype = f"`{value.path}` is {found.dtype}" in message
    return has_dtype or str(found) in message or f"shape {found.shape}" in message


def callers_of(finding: Finding) -> list[Site]:
    """The places that the words for the culprits name."""
    followed = (each for each in finding.culprits if isinstance(each, Blame) and each.is_followed)
    return [step.site for each in followed if (step := _handed_over(each.value))]


def _handed_over(value: Value) -> Step | None:
    """The outermost call that passes this very value on, or failing that what holds it."""
    given: list[Step] = []
    for step in value.trail[1:]:
        if step.keys and step.site.parent.is_a(forms.For, forms.Clause):
            break  # which item of the loop it is, a replay may not know
        is_given = step.site.parent.is_a(forms.Call, forms.Keyword, forms.Starred)
        if is_given and step.site.path and step.site.scope != value.trail[0].site.scope:
            given.append(step)
    named = [step for step in given[::-1] if _name_at(step) != value.path]
    return min(named, key=lambda step: (len(step.keys), step.is_batched), default=None)


def _name_at(step: Step) -> str:
    return f"{step.site.path}{''.join(map(str, step.keys))}"


def _alias(value: Value) -> str:
    """The caller's name for it, where that is another."""
    written = value.site.path if value.site else None
    if written and not value.path.startswith(written):
        return f", passed {'in' if value.keys else 'as'} `{written}`"
    step = _handed_over(value)
    if step is None:
        return ""
    verb = "an item of" if step.is_batched else "passed in as"
    return f", {verb} `{_name_at(step)}` ({step.site.where})"


def _birth(value: Value, marked: Site | None) -> str:
    """Where it was made, if that is not on the line that the report shows."""
    made = value.origin
    if made is None or made.path or made == value.site or (marked and made.where == marked.where):
        return ""
    if made.is_a(forms.Literal, forms.Display, forms.DictDisplay):
        return f", from {made.where}"
    if made.brief == value.path:
        return f", from {made.where}"
    form = made.form
    has_data = isinstance(form, forms.Call) and any(a.text[0] == "[" and a.items for a in form.args)
    text = (
        f"{form.function.brief}(...)" if isinstance(form, forms.Call) and has_data else made.brief
    )
    return f", from `{text}` ({made.where})"


def other_offenders(finding: Finding, evidence: Evidence) -> str | None:
    """Values with another cause, that the same call will refuse next."""
    suspects = evidence.suspects
    paths = [culprit.path for culprit in finding.culprits]
    if not suspects or not paths or paths[0] != suspects[0].path:
        return None
    others = [suspect for suspect in suspects if suspect.kind is not suspects[0].kind]
    shown = [f"{s.path} ({describe(s.value)})" for s in others[:3] if s.path not in paths]
    more = f", and {len(others) - 3:,} more" if len(others) > 3 else ""
    return f"Also not arrays: {', '.join(shown)}{more}." if shown else None
