"""In a notebook: a value that was made before a number on its side was assigned again."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from jaxexplain._evidence.graph import Origins
from jaxexplain._origins.following import Lead
from jaxexplain._origins.sides import Stale
from jaxexplain._replay.facts import Hop, How
from jaxexplain._source.cells import cell_number
from jaxexplain._source.source import Source


def stale_on(way: Sequence[Lead], origins: Origins) -> Stale | None:
    """`way` leads from the failure back, so a variable comes before what it was made from."""
    made: Hop | None = None
    for hop in (lead.hop for lead in way):
        is_global = hop.scope.outer is None and hop.scope.source.encoding is None
        if is_global and hop.how is How.NAMED and isinstance(hop.node, ast.Name):
            made = hop if type(hop.fact) is not int or made is None else made
        site = origins.site_of(hop) if made and type(hop.fact) is int else None
        if not (made and site and site.path and hop.is_value_of_node) or site.is_target:
            continue
        cells, cell = origins.replay.program.cells, made.scope.source
        later = cells[: cells.index(cell)] if cell in cells else []
        setter = next((each for each in later if _assigns(each, site.path)), None)
        numbers = cell_number(cell.text), setter and cell_number(setter.text)
        if numbers[0] and numbers[1] and type(site.value) is int and site.value != hop.fact:
            return Stale(getattr(made.node, "id", ""), numbers[0], site.path, numbers[1])
    return None


def _assigns(cell: Source, path: str) -> bool:
    """That variable, field or item, or what holds it."""
    stores = (n for n in ast.walk(cell.tree) if isinstance(getattr(n, "ctx", None), ast.Store))
    names = (ast.unparse(node) for node in stores)
    return any(path == name or path.startswith((f"{name}.", f"{name}[")) for name in names)
