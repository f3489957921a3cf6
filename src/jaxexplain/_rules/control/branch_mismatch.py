"""The branches of `cond` or `switch` return different types."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace as changed
from itertools import islice

from jaxexplain._edits import trees
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import places_of, users_site
from jaxexplain._evidence.values import Value
from jaxexplain._jax.control_flow import stack_of_branch_change
from jaxexplain._libraries.lifted.loops import failed_branches
from jaxexplain._origins.disputes import disputed_in
from jaxexplain._rules.control._differences import (
    MAX_SHOWN,
    are_repacked,
    aspects,
    conformed,
    differs_by_ones,
    kind_rank,
    sides,
    the_rest,
    unpatchable,
)
from jaxexplain._rules.finding import Blame, Finding, rule
from jaxexplain._rules.functions import function_name, function_title, result_of
from jaxexplain._rules.missing_return import missing_return
from jaxexplain._rules.remedies import MAX_PATCHED, together
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import items_of, shapes_agree, traced_type, type_differences
from jaxexplain._values.callees import callee_of
from jaxexplain._values.differences import Difference, How
from jaxexplain._values.trees import leaves, type_of


@rule(
    "branch-mismatch",
    is_symptom=True,
    check="that it is this branch which is wrong, and not the other",
)
def branch_mismatch(evidence: Evidence) -> Finding | None:
    found = failed_branches(evidence)
    if found is None:
        return None
    call, branches = found
    results = [
        result_of(
            f.value, result, evidence.site, f.name if call.name == "cond" else f"branches[{i}]"
        )
        for i, (f, result) in enumerate(branches)
    ]
    usual, odd = _usual_and_odd(results)
    changes = type_differences(results[usual].value, results[odd].value)
    if not changes:
        return None
    pairs = [
        (results[usual].part(c.place), changed(results[odd].part(c.place), value=c.right))
        for c in changes[:MAX_PATCHED]
    ]
    disputed = zip(pairs[0], sides(changes[0]), disputed_in(changes[0]), strict=True)
    culprits = [Blame(value, what, about=about) for value, what, about in disputed]
    for change, (left, right) in zip(changes[1:MAX_SHOWN], pairs[1:], strict=False):
        what = f", but `{right.path}` is ".join(sides(change))
        culprits.append(Blame(left, what, the_rest(changes, change), is_followed=False))
    fixes = [_fix(change, *pair, call) for change, pair in zip(changes, pairs, strict=False)]
    wrong, _ = _wrong_first(changes[0], *pairs[0])
    order = (odd, usual) if wrong is pairs[0][1] else (usual, odd)
    titles = [_title(branches[index][0], evidence.site) for index in (usual, odd)]
    return Finding(
        f"{' and '.join(titles)} return results that differ in {aspects(changes)}. "
        f"`{call.title}` traces every branch, and needs the same types from all.",
        culprits,
        [together(fixes, len(changes))],
        _marked(evidence, wrong, order, changes[0]),
    )


def _marked(
    evidence: Evidence, wrong: Value, order: tuple[int, int], change: Difference
) -> Site | None:
    """A filler, or the operation that sets either branch apart, or else the `return`."""
    returned = places_of(wrong)[:1]
    stacks = (
        stack_of_branch_change(evidence.below, *each, change) for each in (order, order[::-1])
    )
    sites = [site for site in returned if site.is_a(forms.Literal) or trees.is_zero(site)]
    sites += filter(None, (users_site(stack, evidence) for stack in stacks))
    return next((site for site in (*sites, *returned) if site != evidence.site), None)


def _usual_and_odd(results: Sequence[Value]) -> tuple[int, int]:
    """A branch of the kind that most are, and the first that is not like it."""
    kinds = [
        frozenset((p.suffix, str(traced_type(p.value))) for p in islice(leaves(r.value), 100))
        for r in results
    ]
    usual = kinds.index(Counter(kinds).most_common(1)[0][0])
    unlike = (i for i, r in enumerate(results) if type_differences(results[usual].value, r.value))
    return usual, next(unlike, usual)


def _title(branch: Value, near: Site | None) -> str:
    name = function_name(branch.value, "")
    return f"`{name}` ({branch.name})" if name else function_title(branch.value, near, branch.name)


def _wrong_first(change: Difference, left: Value, right: Value) -> tuple[Value, Value]:
    """The branch to correct has less: a filler, the narrower dtype, the scalar, fewer keys."""
    a, b = traced_type(left.value), traced_type(right.value)
    if a and b and a.shape == b.shape:
        ranks = [
            (not _is_zero(value), kind_rank(t), not t.weak, getattr(t.dtype, "itemsize", 0))
            for value, t in ((left, a), (right, b))
        ]
        is_left = ranks[0] < ranks[1]
    elif a and b:
        is_left = len(a.shape) > len(b.shape) if differs_by_ones(a, b) else not a.shape
    elif change.how is How.KEYS:
        is_left = not change.only_left
    elif _is_item_of(left, right) or _is_item_of(right, left):
        is_left = _is_item_of(left, right)
    else:
        is_plain = type(left.value) in (list, tuple) and type(right.value) is not list
        is_left = left.value is None or (right.value is not None and (bool(a) or is_plain))
    return (left, right) if is_left else (right, left)


def _is_zero(value: Value) -> bool:
    return any(map(trees.is_zero, places_of(value)[:1]))


def _is_item_of(part: Value, whole: Value) -> bool:
    return any(shapes_agree(part.value, e) for e in (items_of(whole.value) or ())[:MAX_PATCHED])


def _fix(change: Difference, left: Value, right: Value, call: Call) -> Candidate:
    wrong, other = _wrong_first(change, left, right)
    present, wanted, places = wrong.value, other.value, places_of(wrong)
    branch = f"from `{wrong.name.removesuffix('(...)')}`"
    have, want = traced_type(present), traced_type(wanted)
    if advice := unpatchable(change):
        return advice
    if have and want and have.shape == want.shape:
        summary = f"return {want.dtype} {branch} too."
    elif have and want:
        summary = f"return the shape {want.shape} {branch} too."
        if have.shape and not differs_by_ones(have, want):
            advice_text = (
                "Pad the shorter result with `jnp.pad`, or keep the full size and mask it."
            )
            return Candidate(f"{summary} {advice_text}")
        if not have.shape and (old := _updated_by(other)):
            return Candidate(
                f"{summary[:-1]}: `{old.brief}` itself if it is to stay the same, or zeros if it "
                "is to be reset."
            )
        if _is_zero(wrong) and (like := _operand_like(other, wrong, call)):
            return Candidate(
                summary, edits=[replace(places[0], f"{ref('jax.numpy.zeros_like')}({like})")]
            )
        if not (have.shape or have.weak or _is_zero(wrong) or differs_by_ones(have, want)):
            places = []  # a computed scalar is no filler, to be repeated
    elif present is None:
        if (
            call.site
            and not wrong.keys
            and (forgot := missing_return(wrong.returned_by, call.site))
        ):
            return forgot.remedy
        summary = f"return a placeholder of the same type {branch}, not None."
    elif type(present) is type(wanted) is dict:
        summary = f"return the same keys {branch}, with placeholders for what it does not compute."
    elif are_repacked(present, wanted):
        summary = f"return a {type_of(wanted).__name__} {branch} too."
    else:
        summary = (
            f"return the same structure {branch}. For a part that it does not compute, return the "
            "old value or a placeholder."
        )
    return conformed(summary, places, present, wanted)


def _updated_by(value: Value) -> Site | None:
    """The `x` of `x - step` or `apply_updates(x, step)`. Zeros in its place would wipe it out."""
    made = value.origin
    match made and made.form:
        case forms.Binary(old, "+" | "-") if old.path:
            return old
        case forms.Call(_, [old, *_]) if made and made.calls("optax.apply_updates") and old.path:
            return old
    return None


def _operand_like(wanted: Value, branch: Value, call: Call) -> str | None:
    """The branch's parameter that has this type."""
    callee, like = callee_of(branch.returned_by), str(traced_type(wanted.value))
    pairs = zip(callee.positional if callee else (), call.group("operands"), strict=False)
    return next((name for name, a in pairs if str(traced_type(a.value)) == like), None)
