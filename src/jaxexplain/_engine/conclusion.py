"""What the engine has settled on. It is data: `_report` puts it into words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.replay.facts import Hop
from jaxexplain._repair.gate import Offer
from jaxexplain._repair.slips.slip import Slip
from jaxexplain._rules.finding import Finding
from jaxexplain._source.site import Site


@dataclass(frozen=True)
class Stop:
    """A hop of the trail."""

    hop: Hop
    site: Site
    order: int  # from the failure back
    is_end: bool = False  # whether nothing is known of the value before it


@dataclass(frozen=True)
class Conclusion:
    cause: str
    finding: Finding
    evidence: Evidence
    offers: Sequence[Offer]
    origin: Site | None = None
    slips: Sequence[Slip] = ()  # that at the origin, or those between which nothing decides
    trail: Sequence[Stop] = ()  # the stops that tell most come first
    is_cut: bool = False  # whether the time ran out

    @property
    def site(self) -> Site | None:
        return self.finding.site or self.evidence.site
