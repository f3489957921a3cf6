"""Looks for slips in what the failure depends on, and keeps those whose repair goes through."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.graph import Origins
from jaxexplain._repair.gate import trial
from jaxexplain._repair.slips import names, statements  # noqa: F401
from jaxexplain._repair.slips.naming import Naming
from jaxexplain._repair.slips.slip import Slip
from jaxexplain._repair.slips.spot import PROPOSERS, Spot
from jaxexplain._replay.replay import Verdict
from jaxexplain._replay.scope import Scope

MAX_TRIALS = 24


def mending_slips(evidence: Evidence) -> list[Slip]:
    """Those of the highest tier that has any. None if the search for them did not finish."""
    replay = evidence.origins.replay
    if not replay.reproduces:
        return []
    found: list[Slip] = []
    slips = sorted(_possible(evidence.origins), key=lambda slip: -slip.tier)
    for count, slip in enumerate(slips):
        if found and slip.tier < found[0].tier:
            break
        if count == MAX_TRIALS:
            return []
        found += [slip] * (trial(slip.repair, evidence) is Verdict.MENDS)
    return [] if replay.is_late else found


def _possible(origins: Origins) -> Iterator[Slip]:
    machine = origins.replay.machine
    naming, upstream = Naming(machine.scopes if machine else ()), origins.upstream
    for node, scope in _nodes(origins).items():
        if site := origins.site_in(scope, node):
            spot = Spot(site, scope, naming, upstream)
            for kinds, propose in PROPOSERS:
                yield from propose(spot) if isinstance(node, kinds) else ()


def _nodes(origins: Origins) -> dict[ast.AST, Scope]:
    """Those that the failure depends on, with the calls and tuples that they are in."""
    live = origins.replay.hit.lineage if origins.replay.hit else []
    pairs = [(each.scope.live_node, each.scope) for each in live]
    for hop in origins.upstream:
        if hop.node and not isinstance(hop.node, ast.arg):
            pairs.append((hop.node, hop.scope))
            parent = hop.scope.source.parents.get(hop.node)
            pairs += [(parent, hop.scope)] if isinstance(parent, ast.Tuple | ast.Call) else []
        elif hop.label is True and hop.scope.caller:
            pairs.append((hop.scope.call, hop.scope.caller))
    pairs += [(node.func, scope) for node, scope in pairs if isinstance(node, ast.Call)]
    found: dict[ast.AST, Scope] = {}
    for node, scope in pairs:
        if node:
            found.setdefault(node, scope)
    return found
