"""`grad` of a function whose output is not a real scalar."""

from __future__ import annotations

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, append, replace, wrap
from jaxexplain._evidence.calls import DIFFERENTIATORS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import places_of
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.derivatives import refused_output, suggests_sum
from jaxexplain._jax.transformations import wrapped_by
from jaxexplain._libraries.lifted.differentiation import Differentiation, failed_differentiation
from jaxexplain._origins.derivation import term_with_axes
from jaxexplain._origins.sides import DTYPE, KIND, RANK
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.functions import function_name, function_title, result_of
from jaxexplain._rules.missing_return import missing_return
from jaxexplain._rules.risks import ONE_ITEM
from jaxexplain._source import forms
from jaxexplain._source.functions import Function
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import sketch
from jaxexplain._values.arrays import ArrayType, array_type
from jaxexplain._values.trees import Place

_ELEMENTWISE = frozenset(
    {
        *("sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan", "exp", "expm1", "log", "log1p"),
        *("sqrt", "square", "power", "abs", "maximum", "minimum", "where", "clip", "erf"),
        *("sigmoid", "softplus", "relu", "gelu", "silu", "elu"),
    }
)


@rule("grad-nonscalar", is_symptom=True, check="that this is the derivative you want")
def grad_nonscalar(evidence: Evidence) -> Finding | None:
    output = refused_output(evidence.below)
    failed = failed_differentiation(evidence) if output is not UNKNOWN else None
    if failed is None:
        return None
    given, near = _as_given(failed), evidence.site
    title = f"`{given.brief}`" if given else function_title(failed.function, near)
    whole = result_of(failed.function, output, near)
    result: Value = Value(f"{given.brief}(...)", output) if given else whole
    if whole.type and len(whole.items) == 2:
        result = whole.part(Place(output, Place(None), 0))
    found, note, subject = result.type, None, f"{title} returns"
    inner = wrapped_by(failed.function)
    if inner and inner.name in DIFFERENTIATORS:  # `grad(grad(f))`, where the inner one went well
        result, subject = Value(whole.name, output), f"the gradient of {title} is"
        fixes = [Candidate(f"for the matrix of second derivatives, use `{ref('jax.hessian')}`.")]
    else:
        fixes = _reduce_the_term(result, evidence) or _fixes(failed, result)
    if found and found.has(np.complexfloating):
        note = (
            "JAX suggests holomorphic=True. That is right only for a complex-differentiable "
            "function of complex inputs."
        )
    elif found and suggests_sum(evidence.message) and {*found.shape} != {1}:
        note = (
            "JAX suggests output.sum(). That gives the gradient of the total, which may not "
            "be what you want."
        )
    about = KIND if found is None else RANK if found.shape else DTYPE
    needed = "real values" if failed.name.startswith("jac") else "one real scalar"
    message = f"`{failed.title}` needs {needed}, and {subject} {sketch(output)}."
    return Finding(
        message, [Blame(result, sketch(output), about=about)], fixes, notes=[note], proof=Proof.ROOT
    )


def _as_given(failed: Differentiation) -> Site | None:
    """The name under which it was passed, for a function that is not the user's: a model, say."""
    made = None if Function.of(failed.function) else failed.application
    given = made.site.argument(0, "fun") if made else None
    return given if given and given.path else None


def _reduce_the_term(result: Value, evidence: Evidence) -> list[Candidate]:
    """A reduction of the whole sum would count the scalar terms once for each item."""
    term = term_with_axes(result, evidence.origins)
    if term is None:
        return []
    site, found = term
    summary = (
        f"`{site.brief}` ({site.where}) has shape {found.shape}, and the other terms are scalars."
    )
    return [Candidate(f"{summary} Reduce that term alone, with `.sum()` or `.mean()`.")]


def _fixes(failed: Differentiation, result: Value) -> list[Candidate]:
    found, near, made = result.type, failed.call.site, places_of(result)
    if result.value is None:
        forgot = near and missing_return(failed.function, near)
        return [forgot.remedy if forgot else Candidate("return the value to differentiate.")]
    if found is None:
        summary = "return the one scalar to differentiate, and the rest as auxiliary data with"
        return [
            Candidate(f"{summary} `has_aux=True`.", "return loss, metrics"),
            Candidate(f"for the derivative of each part, use `{ref('jax.jacrev')}`."),
        ]
    if found.has(np.complexfloating):
        summary = (
            "return a real number: `.real` if the imaginary part is zero, or "
            f"`{ref('jax.numpy.abs')}(z) ** 2`."
        )
        return [Candidate(summary, edits=_made_real(made) if made and not found.shape else [])]
    if not found.has(np.floating):
        return [
            Candidate(
                "differentiate a smooth float quantity, such as a loss. A count, an index or a "
                "comparison has no gradient, and a cast to float would only give zeros."
            )
        ]
    if {*found.shape} == {1}:
        edits = [append(made[0], ".squeeze()")] if made else []
        if (given := _as_given(failed)) and len(failed.inner.arguments) == 1:
            parameter = "x" if given.text.partition(".")[0] != "x" else "point"
            edits = [replace(given, f"lambda {parameter}: {given.text}({parameter}).squeeze()")]
        summary = "it is one number already: drop its axes of size 1."
        return [Candidate(summary, "(...).squeeze()", edits, check=ONE_ITEM)]
    return _for_many_values(failed, found, made)


def _made_real(made: list[Site]) -> list[Edit]:
    """For `z * conj(z)`, which is real already, and for a sum of squares."""
    if any(call.method in ("conj", "conjugate", "vdot") for call in made[-1].walk(forms.Call)):
        return [append(made[0], ".real")]
    terms = made[-1].argument(0) if made[-1].calls("jax.numpy.sum", "jax.numpy.mean") else None
    match terms and terms.form:
        case forms.Binary(base, "**", power) if power.literal == 2:
            return [wrap(base, ref("jax.numpy.abs"))]
    return []


def _for_many_values(
    failed: Differentiation, found: ArrayType, made: list[Site]
) -> list[Candidate]:
    name, vmap = function_name(failed.function, "f"), ref("jax.vmap")
    terms = made[0].code if made else "..."
    mean = Candidate(
        "if these are the terms of a loss, reduce them to one number.",
        f"{ref('jax.numpy.mean')}({terms})  # or {ref('jax.numpy.sum')}",
    )
    jacobian = Candidate(
        "for the derivative of each output by each input, take the Jacobian.",
        f"{ref('jax.jacrev')}({name})",
    )
    given = failed.inner.traced[0].type if failed.inner.traced else None
    if given is None or given.shape != found.shape or failed.is_lifted:
        return [mean, jacobian]
    each = Candidate(
        "for the slope at each point, map the gradient over the points.",
        f"{vmap}({ref(f'jax.{failed.name}')}({name}))",
    )
    written = failed.application
    is_simple = len(failed.call.arguments) == len(found.shape) == 1 and not failed.call.outer
    if is_simple and written and not written.decorates and made and _is_elementwise(made[0]):
        return [Candidate(each.summary, each.code, [wrap(written.site, vmap)]), mean]
    return [mean, each, jacobian]


def _is_elementwise(returned: Site) -> bool:
    """Whether the function plainly treats each element alone, and uses no array from outside."""
    function = returned.scope
    outer = (array_type(name.value) for name in function.walk(forms.Name))
    return (
        not any(function.walk(forms.Subscript))
        and all(getattr(each.form, "operator", "") != "@" for each in function.walk(forms.Binary))
        and all(call.method in _ELEMENTWISE for call in function.walk(forms.Call))
        and not any(found and found.shape for found in outer)
    )
