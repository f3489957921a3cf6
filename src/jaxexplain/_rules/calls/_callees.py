"""What is called, or is given to be called, is not the function that it is taken for."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import append, replace
from jaxexplain._evidence.calls import DIFFERENTIATORS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries import equinox, haiku
from jaxexplain._libraries.flax import nnx
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._source import forms
from jaxexplain._source.operands import keywords_of
from jaxexplain._source.site import Site
from jaxexplain._values.callees import callee_of
from jaxexplain._values.objects import attribute, is_instance_of


def array_class(evidence: Evidence, site: Site, called: Site) -> Finding | None:
    if not site.calls("jax.Array") or evidence.below:
        return None
    array = ref("jax.numpy.array")
    check = "that it is given the array's values, and not its shape"
    return Finding(
        f"`{called.brief}` is the type of arrays, for annotations and `isinstance`. It makes none.",
        [Culprit(called.brief, "is called")],
        [Candidate(f"use `{array}`.", edits=[replace(called, array)], check=check)],
        called,
        proof=Proof.ROOT,
    )


def transformed_pair(evidence: Evidence, site: Site, called: Site) -> Finding | None:
    if not haiku.is_transformed(called.value):
        return None
    summary = "call its `apply`."
    check = "that the arguments start as those of `apply` do, with the parameters"
    return Finding(
        f"`{called.brief}` is what `transform` returns: a pair of functions, `init` and `apply`.",
        [Blame(Value("model", called.value, called))],
        [Candidate(summary, f"{called.code}.apply(...)", [append(called, ".apply")], check=check)],
        called,
        proof=Proof.ROOT,
    )


def differentiated_by_keyword(evidence: Evidence, site: Site, called: Site) -> Finding | None:
    form, call = site.form, evidence.call
    is_jax = call is not None and call.is_transformed and call.name in DIFFERENTIATORS
    callee = (
        callee_of(called.value) if is_jax or equinox.wants_first_by_position(evidence) else None
    )
    if not (callee and callee.positional and isinstance(form, forms.Call)) or form.args:
        return None
    name, keywords = callee.positional[0], keywords_of(site)
    if name not in form.keywords or (call and call.option("argnums", 0) != 0):
        return None
    edits = [replace(keywords[0], form.keywords[name].text)] if keywords[0].name == name else []
    check = f"that `{name}` is the one to differentiate by"
    return Finding(
        "A gradient is taken with respect to a positional argument.",
        [Culprit(name, "is the one to differentiate by, and is given by keyword")],
        [Candidate("pass it as the first positional argument.", edits=edits, check=check)],
        form.keywords[name],
        proof=Proof.ROOT,
    )


def mapped_layer(evidence: Evidence, site: Site, called: Site) -> Finding | None:
    given = called.argument(0) if nnx.cannot_bind_keywords(evidence) else None
    if given is None or not is_instance_of(given.value, "flax.nnx.Module"):
        return None
    return Finding(
        "NNX's transformations take a function whose arguments can all be given by position.",
        [Culprit(given.brief, "is a module, whose `__call__` has a keyword-only parameter")],
        [Candidate("give it a function that calls the module.", f"lambda x: {given.code}(x)")],
        given,
        proof=Proof.ROOT,
    )


def bridged_instance(evidence: Evidence, site: Site, called: Site) -> Finding | None:
    held = attribute(called.owner.value, "nnx_class") if called.owner else None
    if not is_instance_of(held, "flax.nnx.Module"):
        return None
    name = type(held).__name__
    return Finding(
        "`ToLinen` builds the NNX module itself, so it takes the class.",
        [Culprit(name, "is given as an instance")],
        [
            Candidate(
                "give the class, and its arguments.", f"{ref('flax.nnx.bridge.to_linen')}({name})"
            )
        ],
        proof=Proof.ROOT,
    )
