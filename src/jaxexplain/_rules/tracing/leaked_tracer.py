"""A traced value escapes through a side effect."""

from __future__ import annotations

from typing import Any

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import insert_after
from jaxexplain._evidence.escapes import definitions_of, holder_of, store_into
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax import tracers
from jaxexplain._libraries import stateful
from jaxexplain._origins.concrete_needs import demand_of, is_after_tracing
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._rules.functions import function_title
from jaxexplain._rules.tracing._nnx_state import nnx_state_changed, nnx_state_escaped
from jaxexplain._rules.tracing._side_effects import AT_ONCE, CONSTANT, instead_of_storing
from jaxexplain._source import forms
from jaxexplain._source.conversions import whole_string
from jaxexplain._source.definitions import function_definition
from jaxexplain._source.imports import imported_name, imported_packages
from jaxexplain._source.operands import PATHS
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_tracer
from jaxexplain._values.kinds import describe

_CACHES = ("functools.cache", "functools.lru_cache", "functools.cached_property", "cachetools.")


@rule("leaked-tracer")
def leaked_tracer(evidence: Evidence) -> Finding | None:
    if evidence.error_is("flax.errors.TraceContextError"):
        return nnx_state_changed(evidence)
    site = evidence.site
    if evidence.error_is(*stateful.RAW_TRANSFORMATION_ERRORS) and evidence.enclosing and site:
        call = evidence.enclosing[0]
        return _in_library(evidence, site, call.name, call.callee.name if call.callee else None, [])
    if evidence.error_is("jax.errors.UnexpectedTracerError"):
        # Haiku raises it again, with a hint.
        held = (tracers.tracer_at_fault(frames) for _, frames in evidence.attempts)
        return _escaped(evidence, next(filter(is_tracer, held), None))
    if type(evidence.error) is Exception and tracers.FOUND_BY_CHECKER.search(evidence.message):
        return _found_by_checker(evidence)
    demand = demand_of(evidence)
    if demand is None or not is_after_tracing(evidence):
        return None
    read = (part.value for part in whole_string(site).walk(*PATHS)) if site else ()
    tracer = next(filter(is_tracer, [demand.tracer, *read]), None)
    return None if tracer is None else _escaped(evidence, tracer)


def _found_by_checker(evidence: Evidence) -> Finding | None:
    """`jax.checking_leaks` raises as the trace ends, and keeps the tracer to itself."""
    call = evidence.call
    body = function_definition(call.functions[0], call.site) if call and call.functions else None
    target = store_into(None, [body], body) if body else None
    if call is None or target is None:
        return None
    traced = function_title(call.functions[0], call.site)
    return Finding(
        f"`{target.brief}` was given a tracer while {traced} was traced by `{call.name}`.",
        [Culprit(target.brief, "outlives the trace")],
        instead_of_storing(target, None, call.name, traced),
        target,
    )


def _escaped(evidence: Evidence, tracer: Any) -> Finding:
    site, (by, function) = evidence.site, tracers.tracing_of(tracer)
    holder = holder_of(evidence.user_frames, tracer) if tracer is not None else None
    makers = definitions_of(tracers.creation_stack(tracer), site) if site else []
    target = store_into(holder, makers, site) if site else None
    if target is None and by and site:
        found = nnx_state_escaped(tracer, by, [m for m in makers if m.name == function])
        if found := found or _in_library(evidence, site, by, function, makers):
            return found
    own = [*makers, *(site.module.walk(forms.Function) if site else ())]
    if target and not any(function and each.name == function for each in own):
        function = target.scope.name or function  # what was traced is a library's wrapper
    traced = f"`{function}`" if function else "a function"
    when = f"while {traced} was traced" + (f" by `{by}`" if by else "")
    what = f"is {'a tracer' if tracer is None else describe(tracer)} from a trace that has ended"
    for maker in () if target else makers:
        if caching := _cache_decorator(maker):
            # What a cache is keyed by is hashable, so what it holds depends on no tracer.
            remedy = Candidate(
                "have JAX compute it at once, outside the trace. Or compute it with NumPy, or "
                "remove the cache.",
                edits=[insert_after(caching, f"@{AT_ONCE}()")],
                check=CONSTANT,
            )
            culprit = Culprit(f"{maker.name}(...)", f"({maker.where}) {what}")
            message = f"The cache of `{maker.name}` kept a tracer, made {when}."
            return Finding(message, [culprit], [remedy], proof=Proof.ROOT)
    path = holder.suffix[1:] if holder else target.brief if target else "the value"
    used = f", used at {site.where}" if site and target and site.where != target.where else ""
    kept = f"`{target.brief}` was given a tracer" if target else "A tracer was stored"
    return Finding(
        f"{kept} {when}. A tracer is of no use once its trace has ended.",
        [Culprit(path, what + used)],
        instead_of_storing(target, tracer, by, traced),
        target,
        proof=Proof.ROOT,
    )


def _cache_decorator(definition: Site) -> Site | None:
    decorators = form.decorators if isinstance(form := definition.form, forms.Function) else []
    names = {each: imported_name(each.called or each) or "" for each in decorators}
    return next((each for each, name in names.items() if name.startswith(_CACHES)), None)


def _in_library(
    evidence: Evidence, site: Site, by: str, function: str | None, makers: list[Site]
) -> Finding | None:
    """State that Haiku, NumPyro or Flax kept, under a transformation that they know nothing of."""
    packages = [*(frame.package for frame in evidence.stack), *imported_packages(site)]
    library = next(filter(None, map(stateful.LIBRARIES.get, packages)), None)
    uses = stateful.raw_uses(site, by) if library else []
    if library is None or not uses:
        return None
    uses = [u for u in uses if function in (n.name for n in u.parent.walk(forms.Name))] or uses
    name, state = stateful.raw_name(uses[0]), f"{library.title}'s state"
    bodies = [
        each for each in site.module.walk(forms.Function) if function and each.name == function
    ]
    calls = (
        call for each in [*makers, *bodies] or [site.statement] for call in each.walk(forms.Call)
    )
    effects = [
        c
        for c in dict.fromkeys(calls)
        if c.called and (c.method or c.called.name) in library.effects
    ]
    remedy = Candidate(
        f"move that out of the `{name}`, or use a transformation of {library.title}'s."
    )
    if found := stateful.own_form(library, uses[0]):
        summary = f"use `{found[0]}`, which carries {state} through."
        check = f"that every change to {state} inside it is meant to last"
        remedy = Candidate(summary, edits=found[1] if len(uses) == 1 else [], check=check)
    first = Candidate("call the module once before it, so that its parameters are made outside.")
    return Finding(
        f"{f'`{function}`' if function else 'The body'} changes {state} inside JAX's own "
        f"`{name}`, so tracers escape from it.",
        [Culprit(c.brief, f"({c.where}) keeps a value from inside the trace") for c in effects[:3]]
        or [Culprit(uses[0].parent.brief, f"runs code that makes or changes {state}")],
        [remedy, first if library.title == "Flax" else None],
        uses[0],
        proof=Proof.ROOT,
    )
