"""A function keeps being compiled: as `watch` sees, or as chex was asked to refuse."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries.assertions import traced_too_often
from jaxexplain._numbers.compilations import Change, Churn, Compiled
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.wording import listing
from jaxexplain._source.definitions import function_definition

RECOMPILES = "recompiles"
_DATACLASS = ref("dataclasses.dataclass")
_PAD = Candidate("pad it to one shape, or to a few such as powers of two, and mask the padding.")


@rule(RECOMPILES)
def recompiles(evidence: Evidence) -> Finding | None:
    call = evidence.call
    if call is None or not traced_too_often(evidence):
        return None
    watch = ref("jaxexplain.watch")
    return Finding(
        "The function is traced more often than chex allows. That happens for each new shape, "
        "dtype or static value of an argument.",
        [Blame(each) for each in call.arguments if each.site][:4],
        [
            Candidate("give it the same shapes in every call: pad a last, short batch."),
            Candidate(f"if the reason is not plain, take the limit off and run under `{watch}()`."),
        ],
        proof=Proof.ROOT,
        is_symptom=True,
    )


def from_churn(churn: Churn, compiled: Compiled) -> Finding:
    callee, site = compiled.callee, compiled.site
    name = f"`{callee.name}`" if callee.name.isidentifier() else "This lambda"
    given = next((a for a in compiled.call.handed_on if a.name == churn.path and a.site), None)
    path, kind, count = churn.path, churn.texts[-1], len(churn.texts)
    match churn.change:
        case Change.FUNCTION:
            made = function_definition(callee.function, site)
            is_wrapped = compiled.function is not callee.function
            path = callee.name if callee.name.isidentifier() else "the lambda"
            what = f"({made.where}) " if made else ""
            what += f"is {'wrapped' if is_wrapped else 'made'} anew for each call"
            fixes = [
                Candidate(
                    f"make it once, with `{ref('jax.jit')}`, outside the loop. Pass what it closes "
                    "over as arguments."
                )
            ]
        case Change.SHAPE:
            what, fixes = f"has had {count} shapes, lately {listing([*churn.texts[-3:]])}", [_PAD]
        case Change.DTYPE:
            what = f"has been {listing([*churn.texts])}"
            fixes = [Candidate("give it one dtype.", f"{ref('jax.numpy.asarray')}(x, dtype=float)")]
        case Change.STRUCTURE:
            what = f"has had {count} structures, lately a {kind}"
            fixes = [Candidate("keep its keys and length fixed: fill an array of a fixed size.")]
        case Change.IDENTITY:
            what = f"is static, and a new `{kind}` each time, which has no `__eq__`"
            frozen = Candidate(f"have `{kind}` compare by value.", f"@{_DATACLASS}(frozen=True)")
            is_function = kind in ("function", "partial")
            fixes = [Candidate("make it once, outside the loop."), *[frozen] * (not is_function)]
        case _:
            what = f"is static, and has had {count} different values"
            is_number, is_listed = (
                kind in ("int", "float"),
                compiled.call.package == "jax" and given,
            )
            how = (
                "take it out of `static_argnames` or `static_argnums`"
                if is_listed
                else f"make it an array with `{ref('jax.numpy.asarray')}`, in no static field"
            )
            fixes = [
                Candidate(f"if it sets no shape, pass it traced: {how}.")
                if is_number
                else Candidate("take what changes out of it, and pass that as an array.")
            ]
    return Finding(
        f"{name} has been compiled {churn.count} times, which lost {churn.seconds:.2g} s.",
        [Culprit(path, what)],
        fixes,
        given.site if given else site,
        trail=[],
    )
