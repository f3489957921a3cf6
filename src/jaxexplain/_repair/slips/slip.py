"""A slip, and how strongly the program's own words speak for it."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from jaxexplain._edits.candidate import Candidate
from jaxexplain._source.site import Site


class Tier(enum.IntEnum):
    """Of the slips whose repair goes through, only those of the highest tier count."""

    ORDER = enum.auto()  # the rest of the program lists two names the other way round
    NAME = enum.auto()  # one name fits after the repair, and did not before
    NAMES = enum.auto()  # two do, or one does and the program lists the two in that order
    PLAIN = enum.auto()  # the statement is wrong on its face, or two names and the order agree


@dataclass(frozen=True)
class Slip:
    site: Site
    tier: Tier
    account: str  # what is written under the marked place
    repair: Candidate
