"""A Pallas kernel is written as an ordinary function is."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import append
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax import extensions
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._source.definitions import function_definition, returns
from jaxexplain._source.program import calls_of_library
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array, is_mutable_reference
from jaxexplain._values.kinds import describe

_PALLAS_CALL = "jax.experimental.pallas.pallas_call"


@rule("kernel-contract", check="that you mean the whole block")
def kernel_contract(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None:
        return None
    refused = extensions.refused_kernel(evidence.below, evidence.message)
    kernel = _kernel(site) if refused else None
    if kernel is None:
        return _unread_reference(evidence)
    return _constants(kernel) if refused == "constants" else _result(kernel)


def _kernel(site: Site) -> Site | None:
    calls = [site.called] if site.called and site.called.calls(_PALLAS_CALL) else []
    calls = calls or calls_of_library(site, _PALLAS_CALL)
    given = calls[0].argument(0, "kernel") if len(calls) == 1 else None
    return function_definition(given.value, site) if given else None


def _constants(kernel: Site) -> Finding:
    held = {n.name: n for n in kernel.walk(forms.Name) if is_array(n.value) and n.value.shape}
    return Finding(
        f"A kernel can use only the arrays that it is passed, and `{kernel.name or 'this one'}` "
        "has one as a constant.",
        [Culprit(n.brief, f"is {describe(n.value)}, read at {n.where}") for n in held.values()],
        [
            Candidate(
                "pass it as an input, with a parameter of its own and an entry in any `in_specs`."
            )
        ],
        next(iter(held.values()), kernel),
        proof=Proof.ROOT,
    )


def _result(kernel: Site) -> Finding:
    returned, form = returns(kernel), kernel.form
    last = form.parameters[-1].name if isinstance(form, forms.Function) and form.parameters else "o"
    return Finding(
        "A kernel returns nothing. It writes its results into the references that come last.",
        [Culprit(kernel.name or "the kernel", "returns a value")],
        [Candidate("store it.", f"{last}[...] = {returned[0].code if returned else '...'}")],
        returned[0] if returned else kernel,
        proof=Proof.ROOT,
    )


def _unread_reference(evidence: Evidence) -> Finding | None:
    call = evidence.call
    if call is None or call.traces or call.name in ("getitem", "setitem", "load", "store", "swap"):
        return None
    given = [a for a in call.arguments if a.site and is_mutable_reference(a.value)]
    if not given or not isinstance(evidence.error, TypeError | ValueError | AssertionError):
        return None
    return Finding(
        f"`{given[0].path}` is a reference to an array, which has to be read before it is used.",
        [Blame(each, "a reference", is_followed=False) for each in given],
        [
            Candidate(
                "read it with `[...]`.", edits=[append(a.site, "[...]") for a in given if a.site]
            )
        ],
        given[0].site,
        proof=Proof.ROOT,
    )
