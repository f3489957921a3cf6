"""`has_aux` and the function's return value disagree."""

from __future__ import annotations

from typing import Any

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import Edit, item, replace, set_option
from jaxexplain._edits.signatures import drop_keyword, take_first
from jaxexplain._edits.trees import as_tuple
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import Result, items_in, receiver
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax import derivatives
from jaxexplain._libraries.lifted import frames as lifted
from jaxexplain._libraries.lifted.differentiation import Differentiation, failed_differentiation
from jaxexplain._origins.derivation import is_computed_from
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.functions import function_title, result_of
from jaxexplain._source.functions import is_read
from jaxexplain._values.array_trees import items_of, sketch
from jaxexplain._values.arrays import array_type
from jaxexplain._values.trees import Place, is_node

Verdict = tuple[str, list[Candidate]]  # what the function does wrong, and the fixes


@rule(
    "grad-aux",
    is_symptom=True,
    explains=["grad-nonscalar", "leaked-tracer"],
    check="that the first value is the one to differentiate",
)
def grad_aux(evidence: Evidence) -> Finding | None:
    failed = failed_differentiation(evidence)
    if failed is None:
        return None
    value = derivatives.refused_output(evidence.below)
    if any(map(_is_scalar, (items_of(value) or ())[:8])) and type(value) is not list:
        check = _without_has_aux
    elif value is not UNKNOWN:
        check, value = _reversed, (value, derivatives.auxiliary_output(evidence.below))
    else:
        frame = lifted.failed_to_split(evidence.below, "grad") if failed.is_lifted else None
        value = lifted.result_in(frame) if frame else derivatives.unsplit_result(evidence.below)
        check = _without_pair
    result = result_of(failed.function, value, evidence.site)
    if (verdict := check(failed, result)) is None:
        return None
    message = f"{function_title(failed.function, evidence.site, 'The function')} {verdict[0]}."
    return Finding(message, [Blame(result, sketch(value))], verdict[1], proof=Proof.ROOT)


def _is_scalar(value: Any) -> bool:
    found = array_type(value)
    return found is not None and not found.shape and found.has(np.floating)


def _without_has_aux(failed: Differentiation, result: Result) -> Verdict | None:
    values, made = items_of(result.value) or [], failed.application
    if len(values) == 1:
        edits = [replace(only.parent, item(only)) for only in result.items]
        problem = "returns a tuple of one value, where a scalar is needed"
        check = "that no second value was meant to follow it"
        return problem, [Candidate("drop the comma.", edits=edits, check=check)]
    problem = f"returns {len(values)} values, and `{failed.title}` was not given `has_aux=True`"
    if not _is_scalar(values[0]):
        summary = "return the scalar first, as (value, aux), and pass `has_aux=True`."
        return problem, [Candidate(summary, "has_aux=True")]
    summary = "pass `has_aux=True`. The first value is differentiated, and the second handed back."
    at_call, grouped = _receive_aux(failed), []
    if len(values) > 2:
        summary = (
            "return a pair (value, aux) with the extras in one tuple, and pass `has_aux=True`."
        )
        grouped = _grouped(result)
    edits = []
    if made and at_call is not None and (grouped or len(values) == 2):
        edits = [set_option(made, "has_aux", "True"), *at_call, *grouped]
    pattern = "(value, aux), grads" if failed.gives_value else "grads, aux"
    code = f"{pattern} = {failed.title}(f, has_aux=True)(...)"
    return problem, [Candidate(summary, code, edits)]


def _receive_aux(failed: Differentiation) -> list[Edit] | None:
    """The edits with which the caller gets what it got before. None if they are not known."""
    call = failed.call.site
    parts = items_in(target := receiver(call))
    if failed.gives_value:
        if len(parts) != 2:
            return None
        return [] if parts[0].items else as_tuple(parts[0], parts[0], "_")
    is_tuple = type(failed.inner.option("argnums", 0)) is not int and not failed.is_lifted
    if len(parts) == 2 and (not is_tuple or parts[0].items):
        return []
    if target and call and target.statement == call.statement:
        return as_tuple(target, target, "_")
    return [take_first(call)] if call and call.called else None


def _grouped(result: Result) -> list[Edit]:
    """`return a, b, c` becomes `return a, (b, c)`."""
    written = items_in(result.display)
    return as_tuple(result.display, written[0], written[1:]) if written else []


def _reversed(failed: Differentiation, result: Result) -> Verdict | None:
    first, second = (result.part(Place(v, Place(None), i)) for i, v in enumerate(result.value))
    if not (_is_scalar(second.value) and len(result.items) == 2):
        return None
    # A vector of losses beside a scalar metric is in the right order, and only lacks its mean.
    # An array on the way to the scalar, such as the predictions, is not.
    is_array = first.type is not None and first.type.shape not in ((), (1,))
    if not (is_node(first.value) or (is_array and is_computed_from(second, first))):
        return None
    edits = as_tuple(result.returned, *result.items[::-1]) if result.has_one_taker else []
    reduce = Candidate("if the first holds the terms of a loss, reduce them to one number.")
    return (
        "returns its scalar second, and with `has_aux=True` the first value is differentiated",
        [Candidate("return the scalar first, as (value, aux).", edits=edits), *[reduce] * is_array],
    )


def _without_pair(failed: Differentiation, result: Result) -> Verdict | None:
    value, returned = result.value, result.returned
    if value is UNKNOWN or (type(value) in (tuple, list) and len(value) == 2):
        return None
    count = len(items_of(value) or ())
    what = f"{count} values" if count > 1 else "None" if value is None else "one value"
    problem = f"returns {what}, but `has_aux=True` promises a pair (value, aux)"
    target = receiver(failed.call.site)
    parts = items_in(target)
    taken = items_in(parts[0]) if parts and failed.gives_value else parts
    if count > 2:
        edits = _grouped(result)
        if edits and failed.gives_value and len(taken) == count:
            edits += as_tuple(parts[0], taken[0], taken[1:])
        summary = "put the extra values in one tuple."
        check = "that every caller takes them as one"
        return problem, [Candidate(summary, "return value, (a, b)", edits, check=check)]
    # The usual aux of a Jacobian is the value itself, which it does not otherwise give.
    is_value = failed.name.startswith("jac") and returned and returned.path
    add = Candidate(
        "return a pair (value, aux), with what the caller is to get besides the derivative.",
        "return value, aux",
        as_tuple(returned, returned, returned) if returned and is_value else [],
        check="that the value itself is the aux you want, and that every caller takes a pair",
    )
    drop = "if there is no auxiliary data, remove `has_aux=True`."
    if len(taken) == 2 and is_read(taken[1]):
        return problem, [add, Candidate(drop)]
    given = failed.application.option("has_aux") if failed.application and target else None
    edits = [drop_keyword(given) or replace(given, "False")] if given else []
    if edits and len(taken) == 2:
        edits.append(replace(taken[0].parent, item(taken[0])))
    return problem, [
        Candidate(drop, edits=edits, check="that the function was not meant to return more"),
        add,
    ]
