"""An operation needs to know more of an exported function's symbolic size than is declared."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._source.operands import PATHS
from jaxexplain._values.arrays import is_tracer


@rule("symbolic-shape")
def symbolic_shape(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None or type(evidence.error).__name__ != "InconclusiveDimensionOperation":
        return None
    arrays = {part.brief: part.value.shape for part in site.walk(*PATHS) if is_tracer(part.value)}
    symbolic = {n: shape for n, shape in arrays.items() if any(type(s) is not int for s in shape)}
    declare = ref("jax.export.symbolic_shape")
    if site.is_a(forms.Comparison) or site.calls("builtins.max", "builtins.min"):
        fixes = [
            Candidate(
                "declare what holds for every input.", f'{declare}(..., constraints=["n >= 8"])'
            ),
            Candidate(f"for the larger or smaller of two sizes, use `{ref('jax.core.max_dim')}`."),
        ]
    else:
        fixes = [
            Candidate("if it has to divide, declare the size as a multiple.", f'{declare}("2*n")'),
            Candidate("if it has to be large enough, say so in `constraints=`."),
        ]
    return Finding(
        f"`{site.brief}` cannot be decided for every value that a symbolic size may take.",
        [Culprit(name, f"has shape {shape}") for name, shape in symbolic.items()],
        fixes,
        proof=Proof.ROOT,
    )
