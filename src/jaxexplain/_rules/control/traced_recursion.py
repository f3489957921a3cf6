"""A function calls itself from a branch or a loop body, which JAX traces whatever the values."""

from __future__ import annotations

from collections import Counter

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.calls import CONTROL_FLOW
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._rules.finding import Finding, Proof, rule

ENDLESS = 5  # nested calls from one place


@rule("traced-recursion")
def traced_recursion(evidence: Evidence) -> Finding | None:
    if not isinstance(evidence.error, RecursionError):
        return None
    places = Counter((c.site, c.name) for c in evidence.enclosing if c.name in CONTROL_FLOW)
    (site, name), depth = places.most_common(1)[0] if places else ((None, ""), 0)
    if site is None or site.function is None or depth < ENDLESS:
        return None
    function = site.function.name or "the lambda"
    return Finding(
        f"`{name}` traces every function that it is given, whatever the values, so the recursion "
        "through it never reaches its base case.",
        [Culprit(function, f"is called again from inside its own `{name}`")],
        [
            Candidate(
                "write it as a loop, whose carry holds the arguments and the result so far.",
                f"{ref('jax.lax.while_loop')}(keep_going, step, (arguments, result))",
            ),
            Candidate(
                "if the depth is known before tracing, keep it static and use Python's `if`."
            ),
        ],
        site,
        proof=Proof.ROOT,
    )
