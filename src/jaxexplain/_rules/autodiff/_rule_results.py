"""What a custom derivative rule returned, against what it has to return."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import Any

import numpy as np

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import append, item, wrap
from jaxexplain._edits.trees import as_tuple, dtype_text
from jaxexplain._evidence.results import Result, places_of
from jaxexplain._evidence.values import Value
from jaxexplain._jax.derivatives import CustomRule
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._rules.functions import function_name
from jaxexplain._rules.remedies import together
from jaxexplain._rules.wording import counted
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import same_type, shapes_agree, sketch, traced_type
from jaxexplain._values.callees import callee_of
from jaxexplain._values.differences import Difference, differences
from jaxexplain._values.objects import attribute


@dataclass(frozen=True)
class Rule:
    held: CustomRule
    result: Result

    @cached_property
    def primal(self) -> Site | None:
        """The `f` of the `f.defvjp(...)` or `@f.defjvp` that names this rule."""
        function = self.result.function
        calls = [use.enclosing(forms.Call) for use in function.uses] if function else []
        for method in [*(function.decorators if function else ()), *(c.called for c in calls if c)]:
            match method and method.form:
                case forms.Attribute(owner, "defvjp" | "defjvp"):
                    return owner
        return None

    @property
    def title(self) -> str:
        name = function_name(self.held.function, "")
        role = f"the {self.held.role} rule" + (f" of `{self.primal.brief}`" if self.primal else "")
        return f"`{name}`, {role}," if name else role

    @property
    def parameters(self) -> list[str]:
        """The differentiable parameters of the function that it is a rule for."""
        primal, count = self.primal and self.primal.value, len(self.held.primals)
        callee, fixed = callee_of(primal), attribute(primal, "nondiff_argnums")
        fixed = fixed if type(fixed) in (tuple, list) else ()
        names = [n for at, n in enumerate(callee.positional if callee else ()) if at not in fixed]
        return names if len(names) == count else [f"arg{index}" for index in range(count)]

    def finding(self, duty: str, fix: Candidate, *parts: Blame) -> Finding:
        """With no parts to blame, the fault is in the form of the `return`."""
        message = f"{self.title[0].upper()}{self.title[1:]} must return {duty}."
        whole = Culprit(self.result.name, f"is {sketch(self.result.value)}")
        return Finding(message, parts or [whole], [fix], self.result.returned, proof=Proof.ROOT)


def wrong_result(rule: Rule) -> Finding | None:
    held = rule.held
    if held.role == "bwd":
        if type(held.primals) not in (tuple, list):
            return None
        is_one_each = type(held.result) in (tuple, list) and len(held.result) == len(held.primals)
        return _wrong_cotangents(rule) if is_one_each else _wrong_count(rule)
    if type(held.result) not in (tuple, list) or len(held.result) != 2:
        return _no_pair(rule)
    value, second = held.result
    duty, against = "as its first item what the function itself returns", "the function returns"
    changes, sums = _changes((value, second), (held.primal_result, second)), False
    if not changes and held.role == "jvp":
        duty = "a tangent with the shape and dtype of its primal output"
        changes, against, sums = (
            _changes((value, second), (value, value)),
            "the primal output is",
            True,
        )
    return _mismatch(rule, duty, changes, [against] * len(changes), sums)


def _changes(given: Any, wanted: Any) -> list[Difference]:
    return list(islice(differences(given, wanted, same_type), 3))


def _no_pair(rule: Rule) -> Finding:
    returned, written, function = rule.result.returned, rule.result.items, rule.result.function
    if rule.held.role == "fwd":
        edits = as_tuple(returned, written[0], written[1:]) if len(written) > 2 else []
        summary = (
            "return the output, and in one tuple what the bwd rule needs, or None for nothing."
        )
        fix = Candidate(summary, "return output, residuals", edits)
        return rule.finding("a pair (output, residuals)", fix)
    edits = []
    if returned and not written and rule.primal and function and len(function.parameters) == 2:
        primals = function.parameters[0].name
        given = ", ".join(map(item, function.unpacking(primals))) or f"*{primals}"
        edits = as_tuple(returned, f"{rule.primal.text}({given})", returned)
    summary = "return the function's own value in front of the tangent."
    fix = Candidate(summary, "return primal_out, tangent_out", edits)
    return rule.finding("a pair (primal_out, tangent_out)", fix)


def _wrong_cotangents(rule: Rule) -> Finding | None:
    primals, given, names = tuple(rule.held.primals), tuple(rule.held.result), rule.parameters
    changes = list(islice(differences(given, primals, _fits, lambda value: value is None), 3))
    paths = [(names[c.place.keys[0].name], *map(str, c.place.keys[1:])) for c in changes]
    swap = None
    if len(rule.result.items) == 2 and shapes_agree(given[::-1], primals):
        edits = as_tuple(rule.result.returned, *rule.result.items[::-1])
        swap = Candidate("return the cotangents in the order of the arguments.", edits=edits)
    duty = "cotangents with the shapes and dtypes of the arguments"
    return _mismatch(rule, duty, changes, [f"`{''.join(path)}` is" for path in paths], True, swap)


def _fits(cotangent: Any, primal: Any) -> bool:
    found = traced_type(primal)
    return same_type(cotangent, primal) or (found is not None and not found.has(np.inexact))


def _wrong_count(rule: Rule) -> Finding:
    primals, result, names = tuple(rule.held.primals), rule.result, rule.parameters
    given, texts = result.value, [item(site) for site in result.items]
    is_bare = type(given) not in (tuple, list) or shapes_agree(primals, (given,))
    if is_bare:
        given, texts = [given], [item(result.returned)] if result.returned else []
    if len(texts) > len(primals):
        texts = [text for text in texts if text != "None"]
    else:
        texts = _at_their_places(texts, given, primals)
    is_whole = len(texts) == len(primals) and result.value is not None
    summary = "return a tuple, even for one argument."
    if len(primals) > 1 or len(given) > 1:
        summary = (
            "return one cotangent for each argument that is not in `nondiff_argnums`. None stands "
            "for zero, so use it only where no gradient is wanted."
        )
    fix = Candidate(
        summary,
        f"return ({', '.join(f'd_{name}' for name in names)},)",
        as_tuple(result.returned, *texts) if is_whole else [],
    )
    duty = f"a tuple of {counted(len(primals), 'cotangent')}, for ({', '.join(names)})"
    return rule.finding(duty, fix)


def _at_their_places(texts: list[str], given: Any, primals: tuple[Any, ...]) -> list[str]:
    """The cotangents with None for the missing ones. Empty unless their shapes leave no choice."""
    places = [
        dict(zip(chosen, texts, strict=False))
        for chosen in islice(combinations(range(len(primals)), len(texts)), 1000)
        if all(shapes_agree(primals[at], each) for at, each in zip(chosen, given, strict=False))
    ]
    is_certain = texts and len(places) == 1
    return [places[0].get(at, "None") for at in range(len(primals))] if is_certain else []


def _mismatch(
    rule: Rule,
    duty: str,
    changes: list[Difference],
    against: list[str],
    sums: bool,
    fix: Candidate | None = None,
) -> Finding | None:
    parts = [(rule.result.part(change.place), change.right) for change in changes]
    culprits = [
        Blame(part, sketch(part.value), f", and {words} {sketch(wanted)}")
        for (part, wanted), words in zip(parts, against, strict=True)
    ]
    fixes = [_conformed(part, wanted, sums) for part, wanted in parts]
    return rule.finding(duty, fix or together(fixes), *culprits) if changes else None


def _conformed(part: Value, wanted: Any, sums: bool) -> Candidate:
    have, want, made = traced_type(part.value), traced_type(wanted), places_of(part)[:1]
    if not (have and want):
        return Candidate(f"return {sketch(wanted)} there too.")
    if have.shape == want.shape and not want.has(np.inexact):
        return Candidate(
            "give an integer output a tangent of dtype `jax.dtypes.float0`, or return floats."
        )
    if have.shape == want.shape:
        suffix = f".astype({dtype_text(want)})"
        return Candidate(
            f"cast it to {want.dtype}.", f"(...){suffix}", [append(s, suffix) for s in made]
        )
    extra = len(have.shape) - len(want.shape)
    if sums and extra > 0 and have.shape[extra:] == want.shape:
        axes = [f"axis={0 if extra == 1 else tuple(range(extra))}"] if want.shape else []
        total = ref("jax.numpy.sum")
        return Candidate(
            "add up the terms of the chain rule over the extra axes.",
            f"{total}({', '.join(['...', *axes])})",
            [wrap(site, total, *axes) for site in made],
        )
    return Candidate(
        f"return the shape {want.shape} there. Look for a missing `keepdims`, sum or transpose."
    )
