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
        The one expression that raised, a name that JAX has dropped, becomes today's name of the
        same function, through the same import: `jax.tree_map` becomes `jax.tree.map`. It raises
        for every caller and every dtype, so it has given no result that could change. The
        function and its parameters are those that the author wrote. As for any patch at all, this
        takes it that no other script replaces a part of JAX, or counts on the error.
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
