"""An array is used after `donate_argnums` gave it away."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import item, replace
from jaxexplain._evidence.donations import Donation, donations_near
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.array_checks import deleted_array
from jaxexplain._jax.buffers import GIVEN_TWICE, USED_WHEN_GONE, is_deleted
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._source.operands import PATHS
from jaxexplain._values.arrays import array_type, is_jax_array
from jaxexplain._values.trees import leaves


@rule("donated-buffer", check="that you mean the old value there, and not the new one")
def donated_buffer(evidence: Evidence) -> Finding | None:
    if not isinstance(evidence.error, RuntimeError | ValueError) or evidence.raised_by_user:
        return None
    if GIVEN_TWICE.search(evidence.message):
        return _passed_twice(evidence)
    deleted = _deleted_in_one_value(evidence) if USED_WHEN_GONE.search(evidence.message) else []
    if not deleted:
        return None
    array, used = deleted[0], deleted[0].whole or deleted[0]
    others = f", like {len(deleted) - 1:,} more" if deleted[1:] else ""
    culprits = [Culprit(array.written, f"was {array.type}, and is deleted{others}")]
    donations = [*donations_near(evidence.user_frames)]
    proved = [each for each in donations if _gave_away(each, array) or each.snapshots_in(used)]
    alike = [d for d in donations if array.type in map(array_type, _leaves(d))] or donations
    candidates = proved or (alike if len({each.function for each in alike}) == 1 else [])
    if not candidates:
        message = f"`{used.written}` is used after `.delete()` or a donation freed its buffer."
        summary = "use what that call returned, or copy the value before it."
        fixes = [Candidate(summary, _copy(used.written, used.value))]
        return Finding(message, culprits, fixes, used.site, proof=Proof.ROOT)
    # The last one above the failing line, or else the first.
    candidates.sort(key=lambda each: each.call.line)
    above = [each for each in candidates if evidence.site and each.call.line < evidence.site.line]
    donation = above[-1] if above else candidates[0]
    where = f"`{donation.call.brief}` ({donation.call.where})"
    return Finding(
        f"`{used.written}` is used after it was {'' if proved else 'probably '}donated to "
        f"`{donation.function}`, which reuses its memory for the result.",
        [
            *culprits,
            Culprit(donation.argument.brief, f"is donated as `{donation.parameter}` in {where}"),
        ],
        _fixes(evidence, used, donation, bool(proved)),
        used.site,
        proof=Proof.ROOT,
    )


def _deleted_in_one_value(evidence: Evidence) -> list[Value]:
    arguments = evidence.call.arguments if evidence.call else []
    written = islice(evidence.site.walk(*PATHS), 200) if evidence.site else ()
    roots = [a for a in arguments if a.site] + [Value(w.brief, w.value, w) for w in written]
    roots += [*arguments, Value("an array", deleted_array(evidence.below))]
    found = ([*map(root.part, evidence.walker.find(root.value, is_deleted))] for root in roots)
    return next(filter(None, found), [])


def _leaves(donation: Donation) -> Iterator[Any]:
    return (leaf.value for leaf in islice(leaves(donation.argument.value), 10_000))


def _gave_away(donation: Donation, array: Value) -> bool:
    """Whether the argument holds the deleted array now, or has a name that the array once had."""
    is_held = any(leaf is array.value for leaf in _leaves(donation))
    return is_held or any(donation.covers(step.site) for step in array.trail)


def _copy(text: str, value: Any) -> str:
    copy = ref("jax.numpy.copy")
    return f"{copy}({text})" if is_jax_array(value) else f"{ref('jax.tree.map')}({copy}, {text})"


def _fixes(evidence: Evidence, used: Value, donation: Donation, is_proved: bool) -> list[Candidate]:
    given = donation.argument
    copy = _copy(item(given), used.value if given.value is UNKNOWN else given.value)
    keep = f"to keep the old value, give `{donation.function}` a copy."
    stop = Candidate(
        f"stop donating `{donation.parameter}`. That costs memory, and changes no result."
    )
    if not is_proved:
        return [Candidate(keep, copy)]
    if donation.call == evidence.site:
        rebind = Candidate(
            f"an earlier run of this line gave `{given.brief}` away. If each run should continue "
            f"from the last, assign the result to `{given.brief}`."
        )
        return [rebind, Candidate(keep, copy)]
    if (snapshots := donation.snapshots_in(used)) and not any(map(is_deleted, _leaves(donation))):
        edits = [replace(one, _copy(one.text, one.value)) for one in snapshots]
        summary = f"`{snapshots[0].statement.brief}` shares the buffers. Copy the arrays."
        return [Candidate(summary, edits=edits), stop]
    newer = Candidate(f"if you meant the new value, use what `{donation.function}` returned.")
    return [Candidate(keep, copy, [replace(given, copy)]), newer, stop]


def _passed_twice(evidence: Evidence) -> Finding | None:
    seen: dict[int, Value] = {}
    for argument in evidence.call.arguments if evidence.call else ():
        for array in map(argument.part, evidence.walker.find(argument.value, is_jax_array)):
            if (first := seen.setdefault(id(array.value), array)) is array:
                continue
            a, b = (each.name + "".join(map(str, each.keys)) for each in (first, array))
            named = [site for site in array.expressions if site.path][:1]
            edits = [replace(site, _copy(site.text, array.value)) for site in named]
            summary = "give each its own buffer."
            check = "that the two are meant to start out equal"
            return Finding(
                f"`{a}` and `{b}` are one array. A call cannot donate a buffer that it is also "
                "given a second time.",
                [Blame(array, f"the same {array.type} as `{a}`")],
                [Candidate(summary, _copy("...", array.value), edits, check=check)],
                proof=Proof.ROOT,
            )
    return None
