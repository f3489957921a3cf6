"""From the engine's conclusion to a Diagnosis, which holds only text."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from jaxexplain._diagnosis import Culprit, Diagnosis, Fix, Location, Mark, Trail
from jaxexplain._edits.names import Speller
from jaxexplain._engine.conclusion import Conclusion
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.filtering import has_lost_frames
from jaxexplain._repair.gate import Offer
from jaxexplain._report.culprits import callers_of, culprits_in, other_offenders
from jaxexplain._report.sides import trails_of
from jaxexplain._source.privacy import Privacy
from jaxexplain._source.site import Site


def diagnosis_of(conclusion: Conclusion) -> Diagnosis:
    finding, evidence, site = conclusion.finding, conclusion.evidence, conclusion.site
    spell = Speller(site).spell
    notes = [*finding.notes, None if conclusion.is_cut else other_offenders(finding, evidence)]
    if limit := evidence.walker.limit_hit:
        notes.append(f"Only {limit} of the tree were searched.")
    if conclusion.is_cut:
        notes.append(
            "The search was cut short at the limit of its work, and may have missed something."
        )
    if has_lost_frames(evidence.error):
        notes.append("JAX had removed its frames, so less is known. Run it under `explain`.")
    privacy = Privacy(_traceback_lines(evidence), evidence.message)
    location = privacy.location(site) if site else _location_without_source(evidence)
    origin = conclusion.origin
    hedges = ["either ", "or "] if conclusion.slips[1:] else [""]
    marked = [*filter(None, [site]), *(slip.site for slip in conclusion.slips)]
    marked += [] if conclusion.is_cut else callers_of(finding)
    trails = (*trails_of(conclusion.sides, marked, privacy, evidence.history),)
    if finding.trail:
        marks = (Mark(privacy.location(at), Speller(at).spell(text)) for at, text in finding.trail)
        trails = (Trail("", (*marks,)),)
    diagnosis = Diagnosis(
        conclusion.cause,
        spell(finding.message),
        tuple(culprits_in(finding, site, bool(trails))),
        tuple(_fix(offer, site) for offer in conclusion.offers),
        tuple(spell(note) for note in notes if note),
        location,
        privacy.location(origin) if origin else None,
        tuple(
            Mark(privacy.location(slip.site), hedge + Speller(slip.site).spell(slip.account))
            for slip, hedge in zip(conclusion.slips, hedges, strict=False)
        ),
        trails,
        conclusion.is_cut,
    )
    return _discreet(diagnosis, privacy.text)


def _discreet(found: Diagnosis, elide: Callable[[str], str]) -> Diagnosis:
    """With the private strings taken out of all its words."""
    replace = dataclasses.replace
    return replace(
        found,
        message=elide(found.message),
        culprits=tuple(
            Culprit(
                elide(c.path),
                elide(c.description),
                tuple(map(elide, c._steps)),
                c._name and elide(c._name),
                c._brief and elide(c._brief),
            )
            for c in found.culprits
        ),
        fixes=tuple(
            replace(
                fix,
                summary=elide(fix.summary),
                code=fix.code and elide(fix.code),
                _check=fix._check and elide(fix._check),
            )
            for fix in found.fixes
        ),
        notes=tuple(map(elide, found.notes)),
        _marks=tuple(replace(mark, label=elide(mark.label)) for mark in found._marks),
        _trails=tuple(
            Trail(
                elide(trail.heading),
                tuple(replace(mark, label=elide(mark.label)) for mark in trail.marks),
            )
            for trail in found._trails
        ),
    )


def _traceback_lines(evidence: Evidence) -> set[tuple[str, int]]:
    """Before Python 3.13 a traceback has only the first line of each call."""
    frames = (frame for frame in evidence.user_frames if evidence.has_failed)
    return {(frame.source.file, frame.line) for frame in frames if frame.source}


def _fix(offer: Offer, site: Site | None) -> Fix:
    remedy = offer.candidate
    site = remedy.edits[0].site if remedy.edits else site
    speller = Speller(site)
    code = remedy.code and speller.spell(remedy.code)
    if code and site:
        code = "\n".join([*speller.missing, code])
    check = speller.spell(remedy.check) if remedy.check and offer.patch else None
    return Fix(speller.spell(remedy.summary), code, _patch=offer.patch, _check=check)


def _location_without_source(evidence: Evidence) -> Location | None:
    frame = evidence.frame
    if frame is None:
        return None
    return Location(frame.source.label if frame.source else frame.code.co_filename, frame.line)
