"""A traced value escapes through a side effect."""

from __future__ import annotations

import ast
from typing import Any

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, remove, replace
from jaxexplain._evidence.demand import demand_of, is_after_tracing
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.kinds import describe
from jaxexplain._evidence.site import Site
from jaxexplain._internals.tracers import Tracing, creation_stack, tracer_at_fault, tracing_of
from jaxexplain._libraries.stateful import LIBRARIES, Stateful, own_form, raw_name, raw_uses
from jaxexplain._origins.definitions import returns
from jaxexplain._origins.escapes import definitions_of, holder_of, store_into
from jaxexplain._rules.finding import Finding, Proof, Remedy, rule
from jaxexplain._rules.tracing._nnx_state import nnx_state_changed

_LIBRARY_ERRORS = ("flax.errors.JaxTransformError", "haiku._src.base.JaxUsageError")


@rule("leaked-tracer")
def leaked_tracer(evidence: Evidence) -> Finding | None:
    if evidence.error_is("flax.errors.TraceContextError"):
        return nnx_state_changed(evidence)
    if evidence.error_is(*_LIBRARY_ERRORS) and evidence.enclosing and evidence.site:
        call = evidence.enclosing[0]
        tracing = Tracing(call.name, call.callee and call.callee.name)
        return _in_library(evidence, evidence.site, tracing, [])
    if evidence.error_is("jax.errors.UnexpectedTracerError"):
        return _escaped(evidence, tracer_at_fault(evidence.below))
    demand = demand_of(evidence)
    if demand and demand.tracer is not None and is_after_tracing(evidence):
        return _escaped(evidence, demand.tracer)
    return None


def _escaped(evidence: Evidence, tracer: Any) -> Finding:
    site, tracing = evidence.site, tracing_of(tracer)
    names = [pair for frame in evidence.user_frames for pair in frame.locals.items()]
    names += evidence.frame.globals.items() if evidence.frame else ()
    roots = [(name, value) for name, value in names if not name.startswith("__")]
    # A local name for the tracer itself says nothing of where it was kept.
    deep = [(name, value) for name, value in roots if value is not tracer]
    holder = holder_of(deep, lambda value: value is tracer) if tracer is not None else None
    holder = holder or holder_of(roots, lambda value: value is tracer and value is not None)
    makers = definitions_of(creation_stack(tracer), site) if site else []
    target = store_into(holder, makers, site) if site else None
    if (
        target is None
        and site
        and tracing
        and (found := _in_library(evidence, site, tracing, makers))
    ):
        return found

    function = (tracing and tracing.function) or _name(target and target.function)
    traced = f"`{function}`" if function else "a function"
    by = f" by `{tracing.transformation}`" if tracing else ""
    path = holder.suffix[1:] if holder else target.brief if target else "the value"
    used = f", used at {site.where}" if site and target and site.where != target.where else ""
    culprit = Culprit(
        path,
        f"is {describe(tracer) if tracer is not None else 'a tracer'} from a trace that "
        f"has ended{used}",
    )
    cached = next((maker for maker in makers if _is_cached(maker)), None)
    if cached and not target:
        message = (
            f"The cache of `{_name(cached)}` kept a tracer, made while {traced} was traced{by}."
        )
        remedy = Remedy(
            "compute what is cached with NumPy, or under `with "
            f"{ref('jax.ensure_compile_time_eval')}():`. "
            "Or remove the cache."
        )
        return Finding(message, [culprit], [remedy], proof=Proof.ROOT)
    kept = f"`{target.brief}` was given a tracer" if target else "A tracer was stored"
    message = (
        f"{kept} while {traced} was traced{by}. A tracer is of no use once its trace has ended."
    )
    return Finding(
        message, [culprit], _return_it(target, tracer, tracing, traced), target, proof=Proof.ROOT
    )


def _name(definition: Site | None) -> str | None:
    return getattr(definition and definition.node, "name", None)


def _is_cached(definition: Site) -> bool:
    decorators = getattr(definition.node, "decorator_list", ())
    return any("cache" in ast.unparse(decorator) for decorator in decorators)


def _return_it(
    target: Site | None, tracer: Any, tracing: Tracing | None, traced: str
) -> list[Remedy | None]:
    transformation = tracing.transformation if tracing else ""
    logging = Remedy(f"if it is only for a log, record it with `{ref('jax.debug.callback')}`.")
    if str(getattr(tracer, "dtype", "")).startswith("key") or (
        target and "random.split" in target.statement.text
    ):
        return [
            Remedy(
                f"split the key outside {traced}, and pass the key in as an argument. Or "
                "return the new key with the result."
            )
        ]
    if transformation == "scan" and target and isinstance(target.statement.node, ast.Expr):
        summary = "return it as the body's second output, which `scan` stacks over the steps."
        return [Remedy(summary, "return carry, value", _as_scan_output(target)), logging]
    if transformation in ("scan", "while_loop", "fori_loop"):
        return [Remedy("make it part of the loop's carry, and read it from the result."), logging]
    aux = ", with `has_aux=True`," if transformation == "grad" else ""
    is_lazy = target and isinstance(target.statement.parent.node, ast.If)
    return [
        Remedy("fill it before the traced call, so that it holds a real array.")
        if is_lazy
        else None,
        Remedy(
            f"return it from {traced}{aux} and store it outside. If it is state, pass the old "
            "value in as an argument."
        ),
        None if is_lazy else logging,
    ]


def _as_scan_output(target: Site) -> list[Edit]:
    """For a body that appends to a list and returns `None` beside its carry."""
    statement, body = target.statement, target.function
    value = statement.at(statement.node.value).argument(0)
    if body is None or value is None or not isinstance(target.node, ast.Name):
        return []
    scans = [
        use.parent
        for use in target.at(target.source.tree).walk(ast.Attribute, ast.Name)
        if raw_name(use) == "scan"
    ]
    scans = [scan for scan in scans if (f := scan.argument(0, "f")) and f.text == _name(body)]
    if len(scans) != 1 or statement.parent.node is not body.node or len(returns(body)) != 1:
        return []
    scope = scans[0].function.node if scans[0].function else target.source.tree
    read = {name.node.id for name in value.walk(ast.Name)}
    later = (n.node for n in body.walk(ast.Name) if n.node.lineno > statement.node.lineno)
    is_stale = any(isinstance(n.ctx, ast.Store) and n.id in read for n in later)
    if is_stale or target.text not in target.source.bindings(scope):
        return []
    match returns(body)[0].node, scans[0].parent.node:
        case ast.Tuple([_, ast.Constant(None) as nothing]), ast.Assign(
            [ast.Tuple([_, ast.Name("_") as unused])]
        ):
            return [
                remove(statement),
                replace(body.at(nothing), value.text),
                replace(body.at(unused), target.text),
            ]
    return []


def _in_library(
    evidence: Evidence, site: Site, tracing: Tracing, makers: list[Site]
) -> Finding | None:
    """State that Haiku, NumPyro or Flax kept, under a transformation that they know nothing of."""
    packages = [frame.package for frame in evidence.stack] + [
        *filter(site.source.text.__contains__, LIBRARIES)
    ]
    library = next((LIBRARIES[package] for package in packages if package in LIBRARIES), None)
    uses = raw_uses(site, tracing.transformation) if library else []
    uses = [use for use in uses if tracing.function and tracing.function in use.parent.text] or uses
    if library is None or not uses:
        return None
    name = raw_name(uses[0])
    inside = [
        *makers,
        *(
            d
            for d in site.at(site.source.tree).walk(ast.FunctionDef)
            if d.node.name == tracing.function
        ),
    ]
    effects = _effects(library, inside or [site.statement])
    body = f"`{tracing.function}`" if tracing.function else "The body"
    found = own_form(library, uses[0])
    remedy = Remedy(f"move that out of the `{name}`, or use a transformation of {library.title}'s.")
    if found:
        summary = f"use `{found[0]}`, which carries {library.title}'s state through."
        remedy = Remedy(summary, edits=found[1] if len(uses) == 1 else [])
    first = Remedy("call the module once before it, so that its parameters are made outside.")
    return Finding(
        f"{body} changes {library.title}'s state inside JAX's own `{name}`, so tracers "
        "escape from it.",
        [
            Culprit(effect.brief, f"({effect.where}) keeps a value from inside the trace")
            for effect in effects[:3]
        ]
        or [
            Culprit(
                uses[0].parent.brief, f"runs code that makes or changes {library.title}'s state"
            )
        ],
        [remedy, first if library.title == "Flax" else None],
        uses[0],
        proof=Proof.ROOT,
    )


def _effects(library: Stateful, scopes: list[Site]) -> list[Site]:
    calls = {call.node: call for scope in scopes for call in scope.walk(ast.Call)}
    return [
        call
        for node, call in calls.items()
        if getattr(node.func, "attr", getattr(node.func, "id", "")) in library.effects
    ]
