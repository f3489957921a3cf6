"""A None that a function of the user's gave back by running off its end."""

from __future__ import annotations

from dataclasses import dataclass

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import insert_after, replace
from jaxexplain._source import forms
from jaxexplain._source.definitions import returns
from jaxexplain._source.endings import definitions_run_by, open_ends
from jaxexplain._source.functions import is_read
from jaxexplain._source.imports import called_name
from jaxexplain._source.site import Site

_CHECK = "that this is the whole of the result"
_PURE = ("jax.numpy.", "jax.nn.", "jax.lax.", "jax.scipy.", "jax.random.", "jax.tree.")


@dataclass(frozen=True)
class MissingReturn:
    definition: Site

    @property
    def account(self) -> str:
        is_partial = returns(self.definition)
        how = "ends without a `return` on one path" if is_partial else "has no `return`"
        return f"`{self.definition.name}` ({self.definition.where}) {how}"

    @property
    def remedy(self) -> Candidate:
        name, (last, *others) = self.definition.name, open_ends(self.definition)
        summary = f"add the missing return statement to `{name}`."
        unread = _unread_in(self.definition)
        match None if others else last.form:
            case forms.Evaluation(value) if unread and value.text[0] in "+-":
                return Candidate(
                    f"`{last.brief}` stands alone, and is no part of `{unread[-1].name}`. "
                    "Put the whole sum in brackets, and return it."
                )
            case forms.Evaluation(value) if len(unread) == 1 and not _is_pure(value):
                edit = insert_after(last, f"return {unread[0].name}")
                return Candidate(summary, edits=[edit], check=_CHECK)
            case forms.Evaluation(value) if _looks_like_a_result(value):
                edit = replace(value, f"return {value.text}")
                return Candidate(summary, edits=[edit], check=_CHECK)
            case forms.Assignment([result]) | forms.Update(result) if result.name:
                return Candidate(
                    summary, edits=[insert_after(last, f"return {result.name}")], check=_CHECK
                )
        return Candidate(
            f"add a return statement to `{name}`, so that every path gives back its result."
        )


def missing_return(function: object, near: Site) -> MissingReturn | None:
    """In the function itself, or in a decorator of the user's round it."""
    definitions = () if isinstance(function, type) else definitions_run_by(function, near)
    return next((MissingReturn(each) for each in definitions if open_ends(each)), None)


def _looks_like_a_result(expression: Site) -> bool:
    prints = expression.calls("builtins.print", "jax.debug.print")
    return not (
        prints or expression.method in ("append", "update") or expression.is_a(forms.Literal)
    )


def _is_pure(value: Site) -> bool:
    return called_name(value).startswith(_PURE) or value.is_a(forms.Binary, forms.Name)


def _unread_in(definition: Site) -> list[Site]:
    """The variables that a function assigns, each by itself, and never reads."""
    names = (each for each in definition.walk(forms.Name) if each.scope == definition)
    targets = (each for each in names if each.is_target and each.parent.is_a(forms.Assignment))
    return [each for each in targets if each.name != "_" and not is_read(each)]
