"""Reverse mode through a loop with no fixed trip count."""

from __future__ import annotations

import math
from itertools import islice

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import users_site
from jaxexplain._evidence.trail import trail, written_at
from jaxexplain._evidence.values import Value
from jaxexplain._jax import derivatives
from jaxexplain._jax.transformations import wrapped_by
from jaxexplain._libraries import diffrax
from jaxexplain._libraries.lifted.differentiation import Differentiation, failed_differentiation
from jaxexplain._replay.facts import Array
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.functions import function_title
from jaxexplain._rules.static import static_arguments
from jaxexplain._source import forms
from jaxexplain._source.bindings import binding_of
from jaxexplain._source.functions import Function
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type
from jaxexplain._values.trees import leaves

MAX_FORWARD_INPUTS = 16  # forward mode costs a pass for each
_COUNTED_LOOPS = ("jax.lax.fori_loop", "flax.nnx.fori_loop", "haiku.fori_loop")
_OWN_RULE = Candidate(
    "for a solver, differentiate its solution and not its steps, with "
    f"`{ref('jax.lax.custom_root')}` or `{ref('jax.custom_vjp')}`."
)


@rule("reverse-while-loop")
def reverse_while_loop(evidence: Evidence) -> Finding | None:
    if not derivatives.transposes_while_loop(evidence.below):
        return None
    loop = users_site(derivatives.stack_of_equation(evidence.below), evidence)
    failed = failed_differentiation(evidence)
    forward = _forward_mode(failed)
    name = "fori_loop" if loop and loop.calls(*_COUNTED_LOOPS) else "while_loop"
    called = loop.called.brief if loop and loop.called else name
    option = diffrax.reversible_form(loop) if loop else None
    memory = "what it costs: the backward pass keeps checkpoints of the solve"
    library = option and Candidate(option[0], edits=option[1], check=memory)
    if loop and name == "fori_loop":
        bounds = [b for b in (loop.argument(1, "upper"), loop.argument(0, "lower")) if b]
        bound = next((b for b in bounds if not b.is_a(forms.Literal)), None)
        what = (
            f"has a traced bound{f', `{bound.brief}`' if bound else ''}, so it runs as a while loop"
        )
        fixes = [
            _static_bound(evidence, bound) if bound else None,
            *_by_merit(forward, "i < steps"),
        ]
    elif loop and not (called.endswith(name) or loop.calls("jax.lax.while_loop")):
        what = f"runs a `{name}` inside, whose number of steps is not known"
        fixes = [library, forward, _OWN_RULE]
    else:
        what = "runs until its condition fails, so its number of steps is not known"
        fixes = [library, *_by_merit(forward, "cond_fun(carry)"), _OWN_RULE]
    holder = loop and loop.function
    while holder and not holder.name:
        holder = holder.function
    inside = f" in `{holder.name}`" if holder else ""
    asked = (
        f"`{failed.title}` of {function_title(failed.function, evidence.site, 'a function')}"
        if failed
        else "Reverse mode"
    )
    return Finding(
        f"{asked} has to go backwards through the `{name}`{inside}, and that needs a fixed number "
        "of steps.",
        [Culprit(called, what)],
        fixes,
        loop,
    )


def _forward_mode(failed: Differentiation | None) -> Candidate:
    """With few inputs, `jacfwd` gives the same numbers at much the same cost."""
    jacfwd = ref("jax.jacfwd")
    summary = (
        f"use forward mode, `{jacfwd}`, which goes through such loops. It takes a pass for "
        "each input."
    )
    made = failed.application if failed and not failed.is_lifted else None
    if not (failed and made) or failed.title not in ("grad", "jacrev", "jacobian"):
        return Candidate(summary)
    given = islice(leaves([a.value for a in failed.inner.traced]), MAX_FORWARD_INPUTS + 1)
    count = sum(math.prod(found.shape) for p in given if (found := array_type(p.value)))
    return Candidate(
        summary,
        edits=[replace(made.transformation, jacfwd)] * (count <= MAX_FORWARD_INPUTS),
        check="what it costs as the inputs grow: a pass for each",
    )


def _by_merit(forward: Candidate, test: str) -> list[Candidate]:
    masked = Candidate(
        f"run a fixed number of steps, with `{ref('jax.lax.scan')}` or constant bounds, and "
        "skip those past the end.",
        "def step(i, carry):\n"
        f"    return {ref('jax.lax.cond')}({test}, lambda: "
        f"body_fun({'i, ' * test.startswith('i')}carry), lambda: carry)\n"
        f"{ref('jax.lax.fori_loop')}(0, MAX_STEPS, step, init_val)",
    )
    return [forward, masked] if forward.edits else [masked, forward]


def _static_bound(evidence: Evidence, bound: Site) -> Candidate | None:
    """The bound is a Python int that a `jit` made a tracer of."""
    names = [name for made in written_at(bound) for name in made.walk(forms.Name)]
    for name in dict.fromkeys(step.site for each in names for step in trail(each)):
        parameter, last = binding_of(name), trail(name)[-1].hop
        if not (parameter and parameter.is_a(forms.Parameter)):
            continue
        function = Function(parameter.parent.parent)
        for call in evidence.calls:
            argument = call[name.text] if call.name == "jit" else None
            if argument and Function.of(call.wraps) == function and not call.is_static(argument):
                is_int = type(argument.value) is int
                return static_arguments(call, [argument]) if is_int else None
        # The jit may be one that has returned, round the function that has the loop.
        jitted = wrapped_by(name.namespace.get(function.name or ""))
        if jitted and jitted.name == "jit" and parameter in function.parameters:
            call = Call("jit", "jax", [], function.site, False, None, jitted.function)
            argument = Value(name.text, 0, None, function.parameters.index(parameter))
            is_array = last is not None and type(last.birth.fact) is Array
            return None if is_array else static_arguments(call, [argument])
    return Candidate(
        f"if `{bound.brief}` is a Python int at heart, keep it one, with `static_argnames` on the "
        "`jit`."
    )
