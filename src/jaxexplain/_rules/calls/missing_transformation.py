"""An operation that works only under a certain transformation runs without it."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import quoted, set_keyword
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax import extensions
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._rules.privacy import shown
from jaxexplain._source.program import calls_of_library
from jaxexplain._source.site import Site

_CHECKIFY = "jax.experimental.checkify"


@rule("missing-transformation", check="that this is the axis to reduce over")
def missing_transformation(evidence: Evidence) -> Finding | None:
    site = evidence.site
    return (_unchecked(evidence, site) or _unnamed_axis(evidence, site)) if site else None


def _unchecked(evidence: Evidence, site: Site) -> Finding | None:
    if not extensions.lacks_checkify(evidence.message):
        return None
    checks = calls_of_library(site, f"{_CHECKIFY}.check")
    name = site.called.code if site.called and site not in checks else "function"
    return Finding(
        "Compiled code cannot raise. A `checkify.check` in it works only under `checkify`, which "
        "returns the error as a value.",
        [Culprit(each.brief, f"({each.where}) is such a check") for each in checks[:3]],
        [
            Candidate(
                "wrap the outermost function, and raise its error afterwards.",
                f"error, result = {ref(f'{_CHECKIFY}.checkify')}({name})(...)\nerror.throw()",
            )
        ],
        proof=Proof.ROOT,
    )


def _unnamed_axis(evidence: Evidence, site: Site) -> Finding | None:
    name = extensions.unbound_axis(evidence.error, evidence.message) if evidence.below else None
    if name is None:
        return None
    maps = [call for call in evidence.enclosing if call.name in ("vmap", "pmap", "shard_map")]
    if any(call.name != "vmap" for call in maps):
        return None  # across devices, it is a sharding that does not fit
    if not maps:
        what = "needs an axis of that name"
        fixes = [
            Candidate(
                "map the function over the batch under that name.",
                f"{ref('jax.vmap')}(function, axis_name={quoted(name, site)})",
            ),
            Candidate("where it runs unmapped, as in `init`, leave the collective out."),
        ]
    else:
        own, application = maps[0].option("axis_name"), application_of(maps[0])
        what = "runs under a `vmap` " + (
            f"whose axis is {shown(own, evidence)}" if type(own) is str else "with no `axis_name`"
        )
        made = application.site if application and len(maps) == 1 else None
        is_plain = made is not None and made.called is not None and type(own) is not str
        edits = [set_keyword(made, "axis_name", quoted(name, site))] if made and is_plain else []
        code = f"axis_name={quoted(name, site)}"
        fixes = [Candidate("give the `vmap` that name.", code, edits)]
    return Finding(
        f"A collective works across a mapped axis, by its name, and none is named '{name}' here.",
        [Culprit(site.brief, what)],
        fixes,
        proof=Proof.ROOT,
    )
