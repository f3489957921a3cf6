"""What the engine has settled on. It is data: `_report` puts it into words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._origins.sides import Side
from jaxexplain._repair.gate import Offer
from jaxexplain._repair.slips.slip import Slip
from jaxexplain._rules.finding import Finding
from jaxexplain._source.site import Site


@dataclass(frozen=True)
class Conclusion:
    cause: str
    finding: Finding
    evidence: Evidence
    offers: Sequence[Offer]
    origin: Site | None = None
    slips: Sequence[Slip] = ()  # that at the origin, or those between which nothing decides
    sides: Sequence[Side] = ()
    is_cut: bool = False  # whether the budget ran out

    @property
    def site(self) -> Site | None:
        return self.finding.site or self.evidence.site
