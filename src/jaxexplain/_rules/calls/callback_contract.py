"""A host callback is differentiated, or returns something other than was declared."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.escapes import definitions_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax import extensions
from jaxexplain._jax.derivatives import stack_of_equation
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._source.program import calls_of_library
from jaxexplain._source.site import Site

_CALLBACKS = ("jax.pure_callback", "jax.experimental.io_callback")
_STOP = ref("jax.lax.stop_gradient")


@rule("callback-contract")
def callback_contract(evidence: Evidence) -> Finding | None:
    site = evidence.site
    return (_differentiated(evidence, site) or _wrong_result(evidence, site)) if site else None


def _the_callback(site: Site) -> Site | None:
    """The call that failed or, as it may have run much later, the only one there is."""
    calls = [site] if site.calls(*_CALLBACKS) else calls_of_library(site, *_CALLBACKS)
    return calls[0] if len(calls) == 1 else None


def _host_function(call: Site | None) -> str:
    function = call.argument(0, "callback") if call else None
    return function.brief if function else "the callback"


def _differentiated(evidence: Evidence, site: Site) -> Finding | None:
    needed = extensions.differentiated_callback(evidence.below)
    if needed is None:
        return None
    call, jvp, vjp = _the_callback(site), ref("jax.custom_jvp"), ref("jax.custom_vjp")
    if needed == "transpose":
        makers = definitions_of([code for code, _ in stack_of_equation(evidence.below)], site)
        culprits = [
            Culprit(f.name, f"({f.where}) is on the tangent's way") for f in makers if f.name
        ]
        return Finding(
            "A derivative rule sends a tangent through a callback, and reverse mode cannot run a "
            "callback backwards.",
            culprits[:3] or [Culprit(_host_function(call), "is given a tangent")],
            [
                Candidate(f"write the rule with `{vjp}`, whose backward pass may call the host."),
                Candidate("call the host on primals only, and multiply the tangent in JAX."),
            ],
            call,
            proof=Proof.ROOT,
        )
    return Finding(
        "JAX cannot see into a callback, so it cannot differentiate through one.",
        [Culprit(_host_function(call), "runs on the host, with an input that has a gradient")],
        [
            Candidate(f"wrap the call in a `{jvp}` or `{vjp}` function that gives the derivative."),
            Candidate(f"if none should flow here, pass its inputs through `{_STOP}`."),
        ],
        call,
        proof=Proof.ROOT,
    )


def _wrong_result(evidence: Evidence, site: Site) -> Finding | None:
    found = extensions.wrong_callback_result(evidence.message)
    if found is None:
        return None
    (what, index, declared, actual), call = found, _the_callback(site)
    which = f" as result {index}" if index else ""
    fixes = [
        Candidate(f"convert the result on the host, with `.astype('{declared}')`.")
        if what == "dtype"
        else None,
        Candidate(f"declare the {what} that it returns, in the `{ref('jax.ShapeDtypeStruct')}`."),
    ]
    return Finding(
        f"A callback has to return exactly the {what} that is declared for it.",
        [Culprit(_host_function(call), f"returns {actual}{which}, where {declared} is declared")],
        fixes,
        call,
        proof=Proof.ROOT,
    )
