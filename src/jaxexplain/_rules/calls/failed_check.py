"""JAX or a library has checked its arguments, and its condition can be put in the user's names."""

from __future__ import annotations

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._origins.conditions import failed_condition
from jaxexplain._origins.sides import NUMBER
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.privacy import may_show
from jaxexplain._values.arrays import is_array


@rule("failed-check", is_symptom=True)
def failed_check(evidence: Evidence) -> Finding | None:
    site = evidence.site
    condition = failed_condition(evidence) if evidence.raiser and site and site.called else None
    if site is None or site.called is None or condition is None:
        return None
    # Of one number or option, the library's own message says all that there is to say.
    claims = [each for each in condition.claims if not each.value.is_literal]
    numbers = [each for each in claims if each.about is NUMBER]
    if not (numbers[1:] or any(is_array(each.value.value) for each in claims)):
        return None
    culprits = [
        Blame(
            value, about=None if about is NUMBER and not may_show(value.value, evidence) else about
        )
        for value, about, *_ in claims
    ]
    message = f"`{site.called.brief}` needs `{condition.needed}`."
    return Finding(message, culprits, [], proof=Proof.FACTS)
