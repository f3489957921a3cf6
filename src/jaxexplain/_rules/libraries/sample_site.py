"""A site of a NumPyro model cannot be used as it is declared."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.array_checks import clashing_shapes
from jaxexplain._libraries import numpyro
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type
from jaxexplain._values.kinds import with_article

MAX_SHOWN = 3


@rule("sample-site")
def sample_site(evidence: Evidence) -> Finding | None:
    site = evidence.site if evidence.raiser == "numpyro" else None
    if site is None or not evidence.below:
        return None
    checks = (_named_twice, _discrete, _no_start, _plate_reused, _stale_deterministic)
    return next(filter(None, (check(evidence, site) for check in checks)), None)


def _named_twice(evidence: Evidence, site: Site) -> Finding | None:
    name = numpyro.repeated_name(evidence)
    if name is None:
        return None
    near = (each for each in numpyro.sites_named(name, site) if each.scope == site.scope)
    other = next((each for each in near if each != site), None)
    rename = Candidate("give each its own name.")
    if other:
        culprit, fixes = Culprit(f"'{name}'", f"is also the name at {other.where}"), [rename]
    elif site.enclosing(forms.For, forms.While, forms.Comprehension):
        culprit = Culprit(f"'{name}'", "is drawn again in each round of the loop")
        plate = f'with {ref("numpyro.plate")}("items", count):\n    ...'
        fixes = [
            Candidate("if the draws are independent, make them at once in a plate.", plate),
            Candidate("put the round's number in the name.", f'f"{name}_{{i}}"'),
        ]
    else:
        culprit = Culprit(f"'{name}'", "has been drawn before in this run of the model")
        scope = f'with {ref("numpyro.handlers.scope")}(prefix="first"):\n    ...'
        fixes = [Candidate("give each call of this function a prefix of its own.", scope)]
    message = f"Two sites of one model are named '{name}', and NumPyro knows each by its name."
    return Finding(message, [culprit], fixes, proof=Proof.ROOT)


def _discrete(evidence: Evidence, site: Site) -> Finding | None:
    found = numpyro.discrete_latent(evidence)
    if found is None:
        return None
    name, kind = found
    declared = numpyro.sites_named(name, site)
    return Finding(
        f"The site '{name}' is latent and discrete. This inference follows gradients, and can sum "
        "out a discrete site only if its values can be listed.",
        [Culprit(f"'{name}'", f"has {with_article(kind)} distribution, and no observed value")],
        [
            Candidate("if it is data, pass it as `obs=`."),
            Candidate("use a continuous distribution such as a Gamma, or marginalise it by hand."),
        ],
        declared[0] if len(declared) == 1 else None,
        proof=Proof.ROOT,
    )


def _no_start(evidence: Evidence, site: Site) -> Finding | None:
    observed = numpyro.observed_without_start(evidence)
    if observed is None:
        return None
    culprits = []
    for name, kind, support in observed[:MAX_SHOWN]:
        declared = numpyro.sites_named(name, site)
        data = declared[0].argument(2, "obs") if len(declared) == 1 else None
        what = f"observes `{data.brief}` ({data.where})" if data else "is observed"
        bounds = f", whose values must be finite{f' and {support}' if support else ''}"
        culprits.append(Culprit(f"'{name}'", f"{what} with {with_article(kind)}{bounds}"))
    validate = f"{ref('numpyro.enable_validation')}()"
    return Finding(
        "The model's log density or its gradient is not finite at any starting point that was "
        "tried. One NaN in the data does that, or one value outside a distribution's support.",
        culprits,
        [
            Candidate(
                "look for NaN and impossible values in the data and the inputs, and drop those "
                f"rows. `{validate}` has NumPyro warn of them."
            ),
            Candidate(
                "if the data are sound, a scale or rate may be negative, or overflow: give it a "
                f"positive prior, or start with `{ref('numpyro.infer.init_to_median')}`."
            ),
        ],
        proof=Proof.ROOT,
    )


def _plate_reused(evidence: Evidence, site: Site) -> Finding | None:
    name = numpyro.inconsistent_plate(evidence)
    plates = numpyro.sites_named(name, site, by=["numpyro.plate"]) if name else []
    if not plates:
        return None
    return Finding(
        f"Plates of one name are one plate, and '{name}' has more than one size or `dim`.",
        [Culprit(each.brief, f"is at {each.where}") for each in plates[:MAX_SHOWN]],
        [Candidate("make the plate once and reuse it, at the same `dim=`; or rename one of them.")],
        plates[-1],
        proof=Proof.ROOT,
    )


def _stale_deterministic(evidence: Evidence, site: Site) -> Finding | None:
    """Draws from a fit hold its deterministic sites, at the size of the data that it had."""
    shapes = next(filter(None, (clashing_shapes(frames) for _, frames in evidence.attempts)), [])
    for name, value in numpyro.substituted(evidence).items() if len(shapes) == 2 else ():
        made, found = (
            numpyro.sites_named(name, site, by=["numpyro.deterministic"]),
            array_type(value),
        )
        if made and found and found.shape in shapes:
            other = next(shape for shape in shapes if shape != found.shape)
            return Finding(
                f"The draws hold the deterministic site '{name}', so it is not computed from the "
                "new data.",
                [Culprit(f"'{name}'", f"is stored with shape {found.shape}, and meets {other}")],
                [Candidate("drop it from the draws that you pass.", f'samples.pop("{name}")')],
                made[0],
                proof=Proof.ROOT,
            )
    return None
