"""Ways for a value to leave a traced function, in place of the side effect that leaked it."""

from __future__ import annotations

from typing import Any

import jax

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, remove, replace
from jaxexplain._evidence.calls import LOOPS
from jaxexplain._libraries.stateful import raw_name
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.definitions import returns
from jaxexplain._source.operands import attribute_name, given_to, is_self
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type

AT_ONCE = ref("jax.ensure_compile_time_eval")
CONSTANT = "that it depends on no traced value, in any call"


def instead_of_storing(target: Site | None, tracer: Any, by: str, traced: str) -> list[Candidate]:
    """`by` is the transformation, and `traced` the function that it traced."""
    logging = Candidate(f"if it is only for a log, record it with `{ref('jax.debug.callback')}`.")
    stored, found = target and given_to(target), array_type(tracer)
    splits = target and any(c.calls("jax.random.split") for c in target.statement.walk(forms.Call))
    if splits or (found and found.has(jax.dtypes.prng_key)):
        summary = f"split the key outside {traced}, and pass the key in as an argument."
        return [Candidate(f"{summary} Or return the new key with the result.")]
    if by == "scan" and target and not target.is_target:
        summary = "return it as the body's second output, which `scan` stacks over the steps."
        return [
            Candidate(
                summary,
                "return carry, value",
                _as_scan_output(target),
                check="that what reads it can take an array with a row for each step, in place of "
                "the list",
            ),
            logging,
        ]
    if by in LOOPS:
        return [
            Candidate("make it part of the loop's carry, and read it from the result."),
            logging,
        ]
    if stored and stored.parent.is_a(forms.Assignment) and _is_cached_constant(stored):
        statement = stored.statement
        edits = [replace(statement, f"with {AT_ONCE}():\n    {statement.code}")]
        summary = (
            "fill it before the traced call, or have JAX compute it at once, outside the trace."
        )
        return [Candidate(summary, edits=edits, check=CONSTANT)]
    aux = ", with `has_aux=True`," if by == "grad" else ""
    summary = f"return it from {traced}{aux} and store it outside."
    return [Candidate(f"{summary} If it is state, pass the old value in as an argument."), logging]


def _as_scan_output(log: Site) -> list[Edit]:
    """For a body that appends to a list and returns `None` beside its carry."""
    statement, body, value = log.statement, log.scope, log.parent.parent.argument(0)
    function, variable = Binding.of(body), Binding.of(log)
    if not (function and variable and value) or statement.parent != body:
        return []
    read = filter(None, map(Binding.of, value.walk(forms.Name)))
    if any(store.line > log.line for each in read for store in each.stores if store.scope == body):
        return []
    match [each.parent for each in function.reads], [each.items for each in returns(body)]:
        case [scan], [[_, nothing]] if nothing.literal is None and scan.scope == variable.scope:
            form = scan.parent.form if scan.called and raw_name(scan.called) == "scan" else None
            for unused in (
                (form.targets[0].items or [])[1:] if type(form) is forms.Assignment else ()
            ):
                if (binding := Binding.of(unused)) and not binding.reads:
                    return [
                        remove(statement),
                        replace(nothing, value.text),
                        replace(unused, log.text),
                    ]
    return []


def _is_cached_constant(value: Site) -> bool:
    """Whether it is stored under an `if`, and reads only `self`, shapes, and names from outside."""
    return value.statement.parent.is_a(forms.If) and all(
        is_self(name) or attribute_name(name.parent) == "shape"
        for name in value.walk(forms.Name)
        if (binding := Binding.of(name)) and binding.scope == value.scope
    )
