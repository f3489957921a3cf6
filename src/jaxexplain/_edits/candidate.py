"""A fix that a rule or the search for a slip proposes, and the kinds of patch that are safe."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from jaxexplain._edits.operations import Edit


class Safe(enum.Enum):
    """The whole list of patches that `fix --write` applies unasked, each with its argument.

    A kind belongs here only if it has one reading and changes no result, whoever calls the code
    and whatever the dtypes. A kind that a program fools leaves the list.
    """

    RENAMED_FUNCTION = """
        A name that JAX has dropped becomes today's name of the same function, reached through the
        same import: `jax.tree_map` becomes `jax.tree.map`. The old name raises whenever it is
        read, so no run that passed has read it, unless it caught the error. A file with an
        `except` or a `suppress` is therefore left to its author. The arguments, and so the
        results, are those of the function that the author called.
    """
    RENAMED_KEYWORD = """
        A keyword that a function of JAX's has dropped becomes today's name of the same parameter:
        `jnp.clip(x, a_min=0)` becomes `jnp.clip(x, min=0)`. The function is named through its
        import, so it is JAX's for every caller, and the call raises whenever it is made. The rest
        of the argument is that for a renamed function.
    """


@dataclass(frozen=True)
class Candidate:
    """The gate makes a patch of its edits. `code` is shown where it makes none."""

    summary: str
    code: str | None = None
    edits: Sequence[Edit] = ()
    _: KW_ONLY
    check: str | None = None  # completes "check ..."; by default, what the rule says
    # A cast, slice, transpose or the like where the value is refused ends any such error.
    only_fits: bool = False
    safe: Safe | None = None
