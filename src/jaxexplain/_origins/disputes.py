"""From what a cause says is in dispute, or what the replay was refused for, to the sides."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._origins.experiments import Experiments
from jaxexplain._origins.following import Follower, Lead, amount_of, lead_of
from jaxexplain._origins.recorded import recorded_step
from jaxexplain._origins.sides import (
    DTYPE,
    KIND,
    LENGTH,
    RANK,
    Aspect,
    Property,
    Role,
    Side,
    Step,
    axis,
    key,
)
from jaxexplain._origins.staleness import stale_on
from jaxexplain._replay.comparing import compare
from jaxexplain._replay.facts import CONSTANTS, Array, Hop, Refusal, is_known, is_real_array, part
from jaxexplain._replay.questions import Computation
from jaxexplain._values.arrays import array_type, is_array
from jaxexplain._values.differences import Difference, How

MAX_SIDES = 3


class Claim(NamedTuple):
    """A value that a cause blames, and what about it, if the cause says."""

    value: Value
    about: Property | None
    is_divisor: bool = False  # whether it has to divide the other side, and not to equal it
    when: str = ""


def sides_of(claims: Sequence[Claim], evidence: Evidence, is_symptom: bool) -> list[Side]:
    """What the cause says comes first. Of a symptom, the replay's refusal may say more."""
    hit = evidence.origins.replay.hit
    refusal = hit.refusal if hit and is_symptom else None
    stated = [each for each in claims if each.about]
    if refusal and len(stated) < len(refusal.sizes):
        return [_side(lead_of(each), claims, evidence) for each in refusal.sizes]
    if refusal and not stated and (found := _by_experiment(refusal, claims, evidence)):
        return found
    odd = [each for each in claims if _is_of_the_wrong_kind(each.value)]
    chosen = stated or [each for each in odd if isinstance(each.value, Suspect) or len(claims) < 3]
    return [*filter(None, (_of_value(each, claims, evidence) for each in chosen[:MAX_SIDES]))]


def _is_of_the_wrong_kind(value: Value) -> bool:
    return isinstance(value, Suspect) or type(value.value) in (*CONSTANTS, list, tuple, dict)


def _by_experiment(refusal: Refusal, claims: Sequence[Claim], evidence: Evidence) -> list[Side]:
    if type(refusal.call) is not Computation:
        return []
    experiments = Experiments(refusal.call, evidence.origins.replay.program)
    if pair := experiments.disagreement():
        ordered = sorted((pair.size, pair.other), key=lambda i: (i.maker is not None, i.path))
        return [
            replace(
                _side(Lead(each.hop, each.property, maker=each.maker), claims, evidence),
                is_divisor=pair.is_about_dividing and each is pair.other,
            )
            for each in ordered
        ]
    hops, about = experiments.misfit()
    return [_side(Lead(hop, about), claims, evidence) for hop in hops]


def difference(first: object, second: object) -> Property:
    """The first property in which two leaves that should be alike are not."""
    a, b = array_type(first), array_type(second)
    if a is None or b is None:
        return KIND
    return DTYPE if a.shape == b.shape else between(a.shape, b.shape)


def between(a: tuple[int, ...], b: tuple[int, ...]) -> Property:
    """What two shapes first differ in."""
    differing = (axis(at) for at, (m, n) in enumerate(zip(a, b, strict=False)) if m != n)
    return next(differing, RANK) if len(a) == len(b) else RANK


def disputed_in(found: Difference) -> tuple[Property, Property]:
    """Of the left and of the right."""
    if found.how is How.KEYS and type(found.left) in (list, tuple):
        return LENGTH, LENGTH
    if found.how is How.KEYS:
        left, right = (
            key(ks[0].name) if ks else KIND for ks in (found.only_left, found.only_right)
        )
        return left, right
    both = difference(found.left, found.right) if found.how is How.LEAF else KIND
    return both, both


def _of_value(claim: Claim, claims: Sequence[Claim], evidence: Evidence) -> Side | None:
    value, about = claim.value, claim.about or KIND
    if about.aspect is Aspect.AXIS and type(about.key) is int and about.key < 0 and value.type:
        about = axis(about.key + len(value.type.shape))
    hop, live = value.hop, value.value
    is_sound = hop and (live is UNKNOWN or not compare(hop, live).wrong)
    if hop and is_sound and (is_known(hop.fact) or not is_array(live)):
        found = _side(Lead(hop, about), claims, evidence, value)
        if value.returned_by is not UNKNOWN and about is RANK and not value.keys:
            returned = Step(value.trail[0].site, Role.STORED, hop, about)
            found = replace(found, steps=[returned, *found.steps])
        if found.steps:
            return replace(found, is_divisor=claim.is_divisor, when=claim.when)
    found_type = value.type if is_array(live) else None
    amount = (
        amount_of(Array(found_type) if found_type else live, about)
        if found_type or type(live) is int
        else None
    )
    step = recorded_step(live, about, evidence.user_frames)
    follower = Follower(evidence.origins)
    resumed = follower.resumed(step, amount) if step else None
    steps = (follower.steps(resumed) if resumed else []) or [*filter(None, [step])]
    steps = steps or _as_far_as_known(value, about, evidence)
    name = value.own_name if value.site or value.name else None
    return Side(name, about, amount, found_type, steps, False, claim.is_divisor, claim.when)


def _as_far_as_known(value: Value, about: Property, evidence: Evidence) -> list[Step]:
    """Of a part of a library's object, that is where the object was made."""
    hop, follower = value.trail[0].hop if value.trail else None, Follower(evidence.origins)
    for each in value.keys:
        if hop and (inner := part(hop.fact, each)) is None:
            made = evidence.origins.site_of(hop.birth)
            return [Step(made, Role.MADE, None, KIND)] if made and made.called else []
        hop = hop and inner
    return follower.ends(Lead(hop, about)) if hop else []


def _side(
    lead: Lead, claims: Sequence[Claim], evidence: Evidence, value: Value | None = None
) -> Side:
    follower = Follower(evidence.origins)
    steps = follower.steps(lead)
    named = lead if value else _first_named(follower.way, evidence)
    blamed = (c.value for c in claims if named and c.value.hop and _is_same(c.value.hop, named.hop))
    value = value or next(blamed, None)
    site = named and evidence.origins.site_of(named.maker or named.hop)
    shown = named or lead
    fact = shown.hop.fact
    replayed = fact.type if type(fact) is Array and is_real_array(fact) else None
    return Side(
        value.own_name if value else site.brief if site else None,
        shown.property,
        amount_of(lead.hop.fact, lead.property),
        value.type if value and is_array(value.value) else replayed,
        steps,
        is_setting=bool(shown.maker),
        when=_earlier_call(shown.hop, evidence) if named and not (value or shown.maker) else "",
        stale=stale_on(follower.way, evidence.origins),
    )


def _first_named(way: list[Lead], evidence: Evidence) -> Lead | None:
    """The first value on a side that the failing statement has words for."""
    failing = evidence.origins.replay.frames[-1]
    statement = failing.source.statement_of(failing.node)
    for lead in way:
        hop = lead.maker or lead.hop
        if not lead.is_direct:
            break
        if hop.is_value_of_node and hop.node is not failing.node and isinstance(hop.node, ast.expr):
            return lead if hop.scope.source.statement_of(hop.node) is statement else None
    return None


def _earlier_call(hop: Hop, evidence: Evidence) -> str:
    """Where the failing line has run before, as under `init`."""
    origins, scope, call = evidence.origins, hop.scope, None
    while scope.caller and not origins.is_live(scope):
        call = origins.site_in(scope.caller, scope.call)
        scope = scope.caller
    name = call and call.called and (call.called.path or call.method)
    return f"under `{name}`" if name else ""


def _is_same(first: Hop, second: Hop) -> bool:
    return first in second.aliases() or second in first.aliases()
