"""An einops pattern does not fit its array."""

from __future__ import annotations

from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries.einops import misfit_of_pattern
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.sides import NUMBER, RANK, axis
from jaxexplain._rules.finding import Blame, Finding
from jaxexplain._rules.wording import listing


def pattern(evidence: Evidence, call: Call) -> Finding | None:
    misfit, array = misfit_of_pattern(evidence), call["tensor"]
    if misfit is None or array is None or array.type is None:
        return None
    shape, wanted = array.type.shape, misfit.wanted
    has = f"`{array.path}` has shape {shape}"
    if misfit.axis is None:
        count = (
            f"{'' if misfit.is_exact else 'at least '}{wanted} {'axis' if wanted == 1 else 'axes'}"
        )
        message = f"{has}, and the pattern's `{misfit.written}` stands for {count}."
        return Finding(message, [Blame(array, about=RANK)], [])
    sizes = listing([f"{name} = {size}" for name, size in misfit.sizes.items()])
    need = f"has to be {'' if misfit.is_exact else 'a multiple of '}{wanted}"
    given = [each for name in misfit.sizes if (each := call[name])]
    return Finding(
        f"{has}. Its {shape[misfit.axis]} is the pattern's `{misfit.written}`, which {need}"
        f"{f', with {sizes}' if sizes and misfit.written not in misfit.sizes else ''}.",
        [Blame(array, about=axis(misfit.axis))],
        [],
        also_disputed=[Claim(each, NUMBER, not misfit.is_exact) for each in given],
    )
