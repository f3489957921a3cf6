"""A static argument cannot be hashed."""

from __future__ import annotations

import functools
from dataclasses import replace

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import wrap
from jaxexplain._evidence.calls import Call, members_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._evidence.unhashables import Unhashable, unhashables_in
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.pytree_errors import Complaint
from jaxexplain._jax.transformations import wrapped_by
from jaxexplain._origins.dependence import Flow
from jaxexplain._rules.blame import site_of
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.pytrees._hashing_fixes import make_hashable
from jaxexplain._rules.remedies import together
from jaxexplain._rules.static import is_hashable, static_arguments
from jaxexplain._values.arrays import is_array, is_jax_array, is_number, is_tracer
from jaxexplain._values.callees import callee_of
from jaxexplain._values.kinds import with_article
from jaxexplain._values.objects import is_a


@rule("unhashable-static", check="that nothing changes the value later")
def unhashable_static(evidence: Evidence) -> Finding | None:
    if not Complaint.UNHASHABLE.is_in(evidence.message) or evidence.raised_by_user:
        return None
    found = unhashables_in(evidence)
    if not found:
        call = evidence.call
        return (_of_a_function(call) or _array_in_place(call)) if call else None
    first, what = found[0].suspect, _what(found[0])
    is_gone = first.value is UNKNOWN
    fixes = [_static_further_out(evidence, each.suspect) or make_hashable(each) for each in found]
    return Finding(
        f"`{first.root.name}` is static, so JAX has to hash it, and {what} cannot be hashed.",
        [Blame(each.suspect, what.replace("`", "") if is_gone else None) for each in found],
        [together(fixes)],
        site_of(first),
        proof=Proof.PRESENT if is_gone else Proof.FAILED,
    )


def _what(found: Unhashable) -> str:
    if is_jax_array(found.suspect.value):
        return "a JAX array"
    is_any_array = found.cls is np.ndarray and found.suspect.value is UNKNOWN
    return "an array" if is_any_array else with_article(f"`{found.cls.__name__}`")


def _static_further_out(evidence: Evidence, suspect: Suspect) -> Candidate | None:
    """For a Python number that an outer `jit` made a tracer of."""
    sources = Flow(evidence).sources(suspect.value) if is_tracer(suspect.value) else None
    if not (sources and sources.is_complete and len(sources.inputs) == 1):
        return None
    call, argument = sources.inputs[0].call, sources.inputs[0].argument
    found = static_arguments(call, [argument]) if is_number(argument.value) else None
    return found and replace(
        found, summary=f"an outer `{call.name}` traces it. There, {found.summary}"
    )


def _array_in_place(call: Call) -> Finding | None:
    """An array lands on a static parameter: the numbers are off, or a partial shifts the rest."""
    called = call.site.callee if call.site and call.direct else UNKNOWN
    target, bound = call.wraps if call.is_transformed else called, 0
    while is_a(target, functools.partial):
        target, bound = target.func, bound + len(target.args)
    jitted = wrapped_by(target)
    callee = callee_of(jitted.function) if jitted and jitted.name == "jit" else None
    static = members_of(jitted.options.get("static_argnums")) if jitted else ()
    for given in call.arguments if callee else ():
        if callee and given.position is not None and given.position + bound in static:
            if not is_array(given.value):
                continue
            name = callee.parameter(given.position + bound)
            numbers = [a.name for a in call.arguments if type(a.value) in (int, bool, str)]
            fix = Candidate(f"take `{name}` out of `static_argnums`.")
            if bound:
                summary = "a `partial` fills the first parameters, so bind the others by keyword."
                fix = Candidate(summary, f"{ref('functools.partial')}({callee.name}, {name}=...)")
            elif len(numbers) == 1:
                summary = f"make `{numbers[0]}` static in its place."
                fix = Candidate(summary, f'static_argnames="{numbers[0]}"')
            message = f"`{name}` of `{callee.name}` is static, and an array has no hash."
            return Finding(message, [Blame(given, remark=f", and is taken for `{name}`")], [fix])
    return None


def _of_a_function(call: Call) -> Finding | None:
    """JAX caches by the function that it traces, so it hashes a callable object too."""
    for function in call.functions if call.package == "jax" else ():
        if not is_hashable(function):
            unnamed, partial = Value(type(function).__name__, function), ref("functools.partial")
            given = next((a for a in call.arguments if a.value is function), unnamed)
            summary = f"wrap it in `{partial}`, which is hashed by identity."
            edits = [wrap(given.site, partial)] if given.site else []
            check = "that the object does not change: the trace keeps its old values"
            return Finding(
                f"`{call.title}` has to hash the function that it traces, and cannot.",
                [Blame(given)],
                [Candidate(summary, f"{partial}(function)", edits, check=check)],
                given.site,
            )
    return None
