"""An expression or statement at which a slip may have been made."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import Edit
from jaxexplain._repair.slips.naming import Naming
from jaxexplain._repair.slips.slip import Slip, Tier
from jaxexplain._replay.facts import Hop
from jaxexplain._replay.scope import Scope
from jaxexplain._source.site import Site
from jaxexplain._source.source import COMPREHENSIONS

MAX_LISTED = 7  # arguments or items that are looked at
CHECK = "that this is what you meant: it was tried on shapes and types only"


@dataclass(eq=False)
class Spot:
    """A node that the failure depends on, in the run of its function in which it does."""

    site: Site
    scope: Scope
    naming: Naming
    upstream: list[Hop]  # all that the failure depends on

    def hop(self, site: Site | None = None) -> Hop | None:
        """The value of this expression, or of another in the same run."""
        node = (site or self.site).node
        return self.scope.seen.get(node.value if isinstance(node, ast.Starred) else node)

    def names_after(self, site: Site | None = None) -> list[str]:
        return self.naming.names_after(site or self.site)

    @property
    def is_called(self) -> bool:
        return self.site.parent.called == self.site

    @property
    def is_whole_value(self) -> bool:
        """Not so for a target, or for what is only called, or taken an item or a field of."""
        parent = self.site.parent.node
        is_picked = isinstance(parent, ast.Subscript | ast.Attribute)
        is_picked = is_picked and parent.value is self.site.node
        return not (self.site.is_target or is_picked or self.is_called)

    @cached_property
    def visible(self) -> dict[str, Hop]:
        """The variables at hand. A module's count only at its top level."""
        scope, line = self.scope, self.site.statement.line
        is_inline = isinstance(scope.node, (ast.Lambda, *COMPREHENSIONS))
        found = {}
        for name, nodes in scope.source.bindings(scope.node or scope.source.tree).items():
            stores = map(self.site.at, nodes)
            earlier = [s.node for s in stores if is_inline or s.is_a(ast.arg) or s.line < line]
            if earlier and (hop := scope.seen.get(earlier[-1]) or scope.variables.get(name)):
                found[name] = hop
        outer = scope.outer
        while outer and (outer.outer or isinstance(scope.node, COMPREHENSIONS)):
            found = ({} if outer.cls is not None else outer.variables) | found
            outer = outer.outer
        return {name: hop for name, hop in found.items() if name not in ("self", "cls", "_")}

    def slip(self, tier: Tier, account: str, fix: str, *edits: Edit, check: str = CHECK) -> Slip:
        return Slip(self.site, tier, account, Candidate(fix, edits=edits, check=check))


Proposer = Callable[[Spot], Iterator[Slip]]
PROPOSERS: list[tuple[tuple[type, ...], Proposer]] = []


def proposes(*kinds: type) -> Callable[[Proposer], Proposer]:
    def register(propose: Proposer) -> Proposer:
        PROPOSERS.append((kinds, propose))
        return propose

    return register
