"""A tangent or a cotangent does not have the type of the value that it goes with."""

from __future__ import annotations

import numpy as np

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._jax.extensions import refused_cotangent
from jaxexplain._origins.disputes import difference
from jaxexplain._rules.finding import Blame, Finding, rule
from jaxexplain._values.array_trees import sketch, traced_type
from jaxexplain._values.differences import differences
from jaxexplain._values.trees import leaves

_ONES = f"{ref('jax.tree.map')}({ref('jax.numpy.ones_like')}, {{}})"


@rule("tangent-mismatch", is_symptom=True, explains=["structure-mismatch"])
def tangent_mismatch(evidence: Evidence) -> Finding | None:
    if not isinstance(evidence.error, TypeError | ValueError):
        return None
    return _cotangent(evidence) or _tangent(evidence)


def _cotangent(evidence: Evidence) -> Finding | None:
    found, site = refused_cotangent(evidence.below), evidence.site
    if found is None or site is None or sketch(found[0], 8) == sketch(found[1], 8):
        return None
    given, output = Value("the cotangent", found[0], site.argument(0)), found[1]
    return Finding(
        "The function that `vjp` returns takes one cotangent, shaped like the function's output.",
        [Blame(given, sketch(given.value)), Culprit("the output", f"is {sketch(output)}")],
        [
            Candidate(
                "give it that shape and dtype. For the gradient of the sum:", _ONES.format("output")
            )
        ],
        given.site,
    )


def _tangent(evidence: Evidence) -> Finding | None:
    call = evidence.failing("jvp")
    primals, tangents = (call["primals"], call["tangents"]) if call else (None, None)
    if not (primals and tangents) or next(differences(primals.value, tangents.value), None):
        return None
    for left, right in zip(leaves(primals.value), leaves(tangents.value), strict=False):
        wanted, found = traced_type(left.value), traced_type(right.value)
        if not (wanted and found and wanted.has(np.inexact)):
            continue
        # An array of another dtype has a cause of its own.
        if wanted.shape != found.shape or type(right.value) is int:
            primal, tangent = primals.part(left), tangents.part(right)
            return Finding(
                "`jvp` takes a tangent with the shape and dtype of each input.",
                [
                    Blame(each, str(each.type), about=difference(tangent.value, primal.value))
                    for each in (tangent, primal)
                ],
                [Candidate(f"make it {wanted}: the direction in which that input moves.")],
                tangent.nearest[0],
            )
    return None
