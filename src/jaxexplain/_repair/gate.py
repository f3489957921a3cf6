"""The one gate that every patch passes."""

from __future__ import annotations

from dataclasses import dataclass, replace

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import Speller
from jaxexplain._edits.patches import patch_from
from jaxexplain._edits.trial_tree import rewrite_for
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._guard import contained
from jaxexplain._patch import Patch
from jaxexplain._replay.replay import Verdict
from jaxexplain._source.site import Site


@dataclass(frozen=True)
class Offer:
    """A fix as the report gives it. With no patch it is advice."""

    candidate: Candidate
    patch: Patch | None = None


def trial(candidate: Candidate, evidence: Evidence) -> Verdict:
    """What shapes and types say of the program with the candidate's edits."""
    replay = evidence.origins.replay if evidence.has_failed else None
    if replay is None or not replay.reproduces or replay.is_late or not candidate.edits:
        return Verdict.UNCLEAR
    rewrite = rewrite_for(candidate.edits, (frame.node for frame in replay.frames))
    if not rewrite or not all(map(replay.has_run, rewrite)):
        return Verdict.UNCLEAR
    return replay.trial(rewrite)


def admitted(candidate: Candidate, verdict: Verdict, evidence: Evidence) -> Offer | None:
    """Nothing if the error would stay. Advice if it would only move, or might only be hidden."""
    if verdict is Verdict.FAILS:
        return None
    with contained():
        patch = patch_from(candidate.edits)
        if patch is None:
            return None if _is_on_the_line(candidate.code, evidence.site) else Offer(candidate)
        if verdict is Verdict.MOVES or candidate.only_fits:
            return as_advice(candidate)
        return Offer(candidate, patch)
    return Offer(candidate)


def as_advice(candidate: Candidate) -> Offer:
    """With its one edit as the example, if it has no other."""
    text = candidate.edits[0].text.removeprefix(",").strip() if len(candidate.edits) == 1 else ""
    example = None if text in candidate.summary else text
    return Offer(replace(candidate, code=example or candidate.code))


def _is_on_the_line(code: str | None, site: Site | None) -> bool:
    if not (code and site):
        return False
    written = site.source.lines[site.line - 1]
    return "".join(Speller(site).spell(code).split()) in "".join(written.split())
