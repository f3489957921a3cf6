"""A custom `train_step` hands Keras its lists of variables in another order than it got them."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import replace
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._rules.finding import Finding, Proof
from jaxexplain._source import forms
from jaxexplain._source.definitions import function_definition, returns
from jaxexplain._source.operands import given_to
from jaxexplain._source.site import Site
from jaxexplain._values.objects import class_attribute, is_instance_of

_STEPS = {"fit": "train_step", "evaluate": "test_step"}


def state_out_of_order(evidence: Evidence) -> Finding | None:
    """The order can only matter once a step has returned its state."""
    for frame in (f for f in evidence.stack if f.package == "keras" and f.name in _STEPS):
        model = frame.locals.get("self")
        if is_instance_of(model, "keras.Model") and "trainable_variables" in frame.locals:
            method = class_attribute(type(model), _STEPS[frame.name])
            step = function_definition(method, evidence.site)
            if step and (found := next(_crossings(step), None)):
                return found
    return None


def _crossings(step: Site) -> Iterator[Finding]:
    parameters = [each.name for each in step.walk(forms.Parameter)]
    for target in (each for each in step.walk(forms.Display) if each.is_target and each.items):
        given = given_to(target)
        if given and given.method == "stateless_apply":
            wanted = [given.argument(2, "trainable_variables")]
            wanted.append(given.argument(0, "optimizer_variables"))
            why = "`stateless_apply` returns the trainable variables first, then the optimiser's."
            yield from _reordered(target, wanted, why)
        elif given and given.name and [given.name] == parameters[1:2]:
            why = f"`{step.name}` has to return its state in the order in which it gets it."
            for state in (r.items[1] for r in returns(step) if r.items and len(r.items) == 2):
                yield from _reordered(state, [*target.items] if target.items else [], why)


def _reordered(written: Site, wanted: list[Site | None], why: str) -> Iterator[Finding]:
    items = written.items or []
    names, due = [each.name for each in items], [each and each.name for each in wanted]
    if None in names or names == due or len(names) != len(due) or {*names} != {*due}:
        return
    moved = [(item, name) for item, name in zip(items, due, strict=True) if item.name != name]
    yield Finding(
        why,
        [Culprit(item.text, f"stands in the place of `{name}`") for item, name in moved],
        [
            Candidate(
                "put them in that order.",
                edits=[replace(item, str(name)) for item, name in moved],
                check="that each name still holds what it says",
            )
        ],
        written,
        proof=Proof.MISPLACED,
        trail=[],
    )
