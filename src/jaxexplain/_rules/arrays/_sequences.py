"""A carry or a mask that does not fit its layer, and a combiner that does not take batches."""

from __future__ import annotations

from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import wrap
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries.flax.sequences import unfit_carry, unfit_mask
from jaxexplain._rules.arrays._operands import culprits_of, operands_of
from jaxexplain._rules.finding import Blame, Finding
from jaxexplain._values.array_trees import sketch


def _as_given(evidence: Evidence, name: str, value: Any) -> Value:
    given = [a for a in (evidence.call.arguments if evidence.call else ()) if a.site]
    found = (a for a in given if a.value is value or a.name.endswith(name))
    return next(found, Value(name, value))


def carry(evidence: Evidence) -> Finding | None:
    found = unfit_carry(evidence)
    if found is None:
        return None
    given, kind = _as_given(evidence, "carry", found.given), "a pair" if found.is_pair else "one"
    return Finding(
        f"The carry of this `{found.cell}` is {kind} of shape {found.wanted}: the input's batch "
        "axes, and then its features.",
        [Blame(given, sketch(given.value))],
        [
            Candidate(
                "have the cell make it, with `initialize_carry` and the shape of one step's input."
            )
        ],
        given.site,
    )


def mask(evidence: Evidence) -> Finding | None:
    found = unfit_mask(evidence)
    if found is None:
        return None
    given, shape = _as_given(evidence, "mask", found.given), tuple(found.given.shape)
    *batch, _, queries, keys = found.wanted
    fixes = [
        Candidate("build it from one item for each position, (batch, length), not from features.")
    ]
    if shape == (*batch, keys):
        fixes = [
            Candidate("add the heads' and queries' axes.", f"{given.written}[..., None, None, :]")
        ]
    elif shape == (*batch, queries, keys):
        fixes = [Candidate("add the heads' axis.", f"{given.written}[..., None, :, :]")]
    if found.is_decoding:
        fixes.append(
            Candidate("with `decode=True` the cache is causal already, and needs no mask.")
        )
    return Finding(
        f"An attention mask must broadcast to (batch, heads, queries, keys), here {found.wanted}.",
        [Blame(given)],
        fixes,
        given.site,
    )


def combiner(evidence: Evidence) -> Finding | None:
    """A product for single items, in the function of an `associative_scan`."""
    around, call = next(iter(evidence.enclosing), None), evidence.call
    if not (around and around.name == "associative_scan" and call):
        return None
    function = around["fn"]
    if call.name not in ("dot", "matmul", "inner", "outer", "einsum", "solve") or not function:
        return None
    code = f"{ref('jax.vmap')}({function.written})"
    edits = [wrap(function.site, ref("jax.vmap"))] if function.site else []
    summary = "if it is written for single items, map it over that axis."
    return Finding(
        "`associative_scan` gives its function many items at once, along a leading axis.",
        culprits_of(operands_of(call)),
        [Candidate(summary, code, edits, check="that it takes single items, and is associative")],
        is_symptom=False,
    )
