"""A loop's carry changes its structure, shape or dtype."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.sharding_checks import typed_spec
from jaxexplain._libraries.lifted.loops import Loop, failed_loop
from jaxexplain._origins.disputes import disputed_in
from jaxexplain._rules.control._carry_fixes import Change, carry_fixes
from jaxexplain._rules.control._differences import MAX_SHOWN, aspects, sides, the_rest
from jaxexplain._rules.finding import Blame, Finding, rule
from jaxexplain._rules.functions import function_title
from jaxexplain._rules.remedies import MAX_PATCHED
from jaxexplain._values.differences import differences


@rule(
    "carry-mismatch",
    is_symptom=True,
    check="which is wrong: the first carry, or what the body returns",
)
def carry_mismatch(evidence: Evidence) -> Finding | None:
    loop = failed_loop(evidence)
    if loop is None or loop.after is UNKNOWN:
        return None
    if not loop.changes:
        return _resharded(evidence, loop)
    changes = [Change(evidence, loop, each) for each in loop.changes[:MAX_PATCHED]]
    first, init = changes[0], changes[0].before.site
    named = f" `{init.path}`" if init and init.path else ""
    # A None is a placeholder: the body that fills it in is not at fault.
    returned = first.after.trail if first.before.value is not None else []
    return Finding(
        f"{function_title(loop.body, evidence.site, 'The body')} changes the "
        f"{aspects(loop.changes)} of the carry{named}. `{loop.title}` needs it to come back as it "
        "went in.",
        [*_culprits(changes)],
        carry_fixes(changes),
        first.site or next((step.site for step in returned), init),
    )


def _resharded(evidence: Evidence, loop: Loop) -> Finding | None:
    """On a mesh with explicit axes, an array's sharding is a part of its type."""
    moved = differences(loop.before, loop.after, lambda a, b: typed_spec(a) == typed_spec(b))
    first = next(moved, None)
    if first is None:
        return None
    before, after = (", ".join(map(repr, typed_spec(each))) for each in (first.left, first.right))
    carry = Value(loop.parameter or "carry", loop.before, loop.init).part(first.place)
    code = f"{ref('jax.device_put')}({carry.path}, {ref('jax.sharding.PartitionSpec')}({after}))"
    return Finding(
        f"{function_title(loop.body, evidence.site, 'The body')} changes the sharding of the "
        f"carry. `{loop.title}` needs it to come back as it went in.",
        [Blame(carry, f"sharded as P({before}) going in, and as P({after}) coming back")],
        [Candidate("shard the first carry as the body leaves it.", code)],
        loop.init,
        is_symptom=False,
    )


def _culprits(changes: list[Change]) -> Iterator[Blame]:
    """Both sides of the first change, to be followed, and a line for each of the next few."""
    first = changes[0]
    before, after = sides(first.difference)
    about, others = disputed_in(first.difference), first.loop.changes[1:]
    are_alike = {disputed_in(each) for each in others[:MAX_PATCHED]} == {about} and others[1:]
    more = f", and {len(others):,} more differ alike" if are_alike else ""
    yield Blame(first.before, before, about=about[0], when="going in")
    yield Blame(first.after, after, more, about=about[1], when="coming back")
    for change in [] if are_alike else changes[1:MAX_SHOWN]:
        before, after = sides(change.difference)
        rest = the_rest(change.loop.changes, change.difference)
        yield Blame(change.before, f"{before} going in, and {after} coming back", rest, False)
