"""The calls that give back None unawares."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._edits.templates import arguments_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._evidence.values import Value
from jaxexplain._replay.facts import How
from jaxexplain._rules.missing_return import MissingReturn, missing_return
from jaxexplain._source import forms
from jaxexplain._source.definitions import function_definition
from jaxexplain._source.endings import open_ends
from jaxexplain._source.site import Site

_IN_PLACE = ("sort", "shuffle", "reverse", "append", "extend", "insert", "fill", "resize")


_UNTOUCHED = "that nothing needs the original changed too: it now stays as it is"


def why_none(evidence: Evidence, none: Value) -> tuple[str, Candidate] | None:
    """What follows "because", and the fix."""
    if forgot := _missing_return(evidence, none):
        return forgot.account, forgot.remedy
    call = none.origin
    if not (call and call.called and call.called.owner) or function_definition(call.callee):
        return None
    if call.method == "get" and not call.argument(1, "default"):
        fix = Candidate("check the key, or give `.get` a default.")
        return f"`{call.brief}` gives None for a missing key", fix
    if call.method in _IN_PLACE:
        return f"`{call.brief}` works in place, and returns None", _copying(
            call, call.called, call.called.owner
        )
    return None


def _missing_return(evidence: Evidence, none: Value) -> MissingReturn | None:
    birth, call = none.hop and none.hop.birth, none.origin
    end = evidence.origins.site_of(birth) if birth and birth.how is How.FELL else None
    if end and end.function and end.function.name != "__init__" and open_ends(end.function):
        return MissingReturn(end.function)
    return missing_return(call.callee, call) if call else None  # by a branch that is not known


def _copying(call: Site, method: Site, owner: Site) -> Candidate:
    if call.method == "sort":
        is_list = type(owner.value) is list or origin(owner).is_a(
            forms.Display, forms.Comprehension
        )
        function = "sorted" if is_list else ref("numpy.sort")
        code = f"{function}({', '.join([owner.text, *arguments_of(call)])})"
        summary = f"use `{function}`, which returns a sorted copy."
        return Candidate(summary, code, [replace(call, code)], check=_UNTOUCHED)
    if call.method == "shuffle":
        edits = [] if owner.is_one_of("random") else [replace(method, f"{owner.text}.permutation")]
        summary = "use `permutation`, which returns a shuffled copy."
        return Candidate(summary, edits=edits, check=_UNTOUCHED)
    return Candidate(f"call it on a line of its own, and go on with `{owner.brief}` itself.")
