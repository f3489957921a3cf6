"""The wording that all findings about rejected values share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice

from jaxexplain._edits.candidate import Candidate
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import describe
from jaxexplain._values.trees import leaves

MAX_GROUPS = 4
MAX_PER_GROUP = 3


def blame(
    suspects: Sequence[Suspect],
    message: str,
    fixes: Sequence[Candidate | None],
    *,
    what: Callable[[Suspect], str] = lambda suspect: describe(suspect.value),
    notes: Sequence[str | None] = (),
    root_cause: bool = False,
) -> Finding:
    """A finding about rejected values. `what` completes "<path> is ..." for one of them."""
    first = suspects[0]
    proof = Proof.ROOT if root_cause else Proof.FAILED if first.proven else Proof.PRESENT
    return Finding(message, culprits(suspects, what), fixes, site_of(first), notes, proof)


def refusal(suspect: Suspect, what: str) -> str:
    if suspect.role is Role.RESULT:
        reason = f"a function under {suspect.user} can return only arrays"
    else:
        reason = f"{suspect.user} takes only arrays and numbers"
    return f"`{suspect.path}` is {what}, and {reason}."


def site_of(suspect: Suspect) -> Site | None:
    """The part of the user's line to mark. For a result, that is in the `return`."""
    call = suspect.call.site if suspect.call else None
    if suspect.role is Role.RESULT:
        steps = [step.site for step in suspect.trail]
        here = [site for site in steps if site.statement == steps[0].statement]
        return here[-1] if here else call
    return suspect.nearest[0] or call


def static_advice_note(evidence: Evidence, suspect: Suspect) -> str | None:
    """JAX offers `static_argnames` for any bad leaf. Say why that is wrong for this one."""
    if "static_arg" not in evidence.message:
        return None
    if suspect.call is None or not suspect.call.is_transformed:
        return (
            f"JAX suggests static_argnames. That does not apply: the jit is inside {suspect.user}."
        )
    name = suspect.root.name
    if suspect.place.parent is None:
        reason = "is data, and a static argument is a hashable constant"
    elif any(is_array(leaf.value) for leaf in islice(leaves(suspect.root.value), 1000)):
        reason = "holds arrays, which cannot be static"
    elif type(suspect.root.value) in (dict, list):
        reason = f"is a {type(suspect.root.value).__name__}, which cannot be hashed"
    else:
        reason = "would be static as a whole, and compile again for each new value in it"
    return f"JAX suggests static_argnames. That is wrong here: `{name}` {reason}."


def culprits(suspects: Sequence[Suspect], what: Callable[[Suspect], str]) -> list[Blame]:
    """A few of each type, with a count of the rest."""
    groups: dict[type, list[Suspect]] = {}
    for suspect in suspects:
        groups.setdefault(type(suspect.value), []).append(suspect)
    shown: list[Blame] = []
    for group in list(groups.values())[:MAX_GROUPS]:
        for suspect in group[:MAX_PER_GROUP]:
            is_cut = len(group) > MAX_PER_GROUP and suspect is group[MAX_PER_GROUP - 1]
            remark = f", and {len(group) - MAX_PER_GROUP:,} more like it" if is_cut else ""
            shown.append(Blame(suspect, what(suspect), remark, is_followed=not shown))
    return shown
