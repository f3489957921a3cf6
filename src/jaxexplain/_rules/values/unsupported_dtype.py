"""A dtype or scalar that JAX has no type for."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit
from jaxexplain._edits.templates import rewrite
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame, static_advice_note
from jaxexplain._rules.conversion import converted, short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import what_is_lost
from jaxexplain._rules.wording import listing
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import Kind, describe
from jaxexplain._values.objects import is_a

_NARROWER = {"longdouble": "float64", "clongdouble": "complex128"}


_SURVIVE = "that the values survive the conversion"


@rule("unsupported-dtype")
def unsupported_dtype(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.UNSUPPORTED)
    if not suspects:
        return None
    first = suspects[0]
    alike = [s for s in suspects if _type_of(s.value) == _type_of(first.value)]
    is_numpy = is_a(first.value, np.ndarray, np.generic)
    problem, fixes = (_for_dtype if is_numpy else _for_scalar)(alike)
    notes = [static_advice_note(evidence, first)]
    return blame(suspects, f"`{first.path}` {problem}.", fixes, what=_describe, notes=notes)


def _describe(suspect: Suspect) -> str:
    value = suspect.value
    return f"a Python int of {value.bit_length()} bits" if type(value) is int else describe(value)


def _type_of(value: Any) -> object:
    return str(value.dtype) if is_a(value, np.ndarray, np.generic) else type(value)


def _for_dtype(suspects: list[Suspect]) -> tuple[str, list[Candidate]]:
    dtype, name = suspects[0].value.dtype, short_name(suspects[0])
    if dtype.kind in "mM":
        span = f"({name} - start)" if dtype.kind == "M" else name
        code = f'{span} / {ref("numpy.timedelta64")}(1, "{np.datetime_data(dtype)[0]}")'
        fix = Candidate("divide by the unit of time that you want, to get plain numbers.", code)
        return f"has dtype {dtype}, and JAX has no dates or durations", [fix]
    if dtype.names:
        code = "{field: {}[field] for field in {}.dtype.names}"

        def split(site: Site) -> Edit | None:
            return rewrite(site, code) if site.path and suspects[0].role is Role.LEAF else None

        check = "that the function reads it only by the names of its fields"
        fix = converted(
            suspects, "make it a dict with one array per field.", code, split, check=check
        )
        fields = listing(list(dtype.names), 6)
        return f"has a structured dtype (fields {fields}), which JAX lacks", [fix]
    if dtype.kind == "V":
        fix = Candidate("`.view` it as the numeric dtype it holds.")
        return "is raw bytes, which JAX has no dtype for", [fix]
    target = _NARROWER.get(dtype.type.__name__, dtype.name)
    cast = f"{{}}.astype({ref(f'numpy.{target}')})"
    lost = next(filter(None, (what_is_lost(np.asarray(each.value)) for each in suspects[:8])), None)
    fix = converted(suspects, f"convert it to {target}.", cast, check=lost or _SURVIVE)
    if not dtype.isnative:
        return f"has dtype {dtype.str}, in a byte order that is not this machine's", [fix]
    return f"has dtype {dtype}, which is wider than any of JAX's", [fix]


def _for_scalar(suspects: list[Suspect]) -> tuple[str, list[Candidate]]:
    first, value, name = suspects[0], suspects[0].value, short_name(suspects[0])
    what = f"is {describe(value)}, which JAX has no type for"
    if is_a(value, datetime.timedelta):
        summary = "use a number of seconds, or of a larger unit."
        return what, [Candidate(summary, f"{name}.total_seconds()")]
    if is_a(value, datetime.date, datetime.time):
        summary = "count from a start, in a unit of your choice."
        return what, [Candidate(summary, f"({name} - start).total_seconds()")]
    as_float = converted(suspects, "convert it to a float.", "float({})", check=_SURVIVE)
    if first.role is Role.ELEMENT and not as_float.edits:
        code = f"{ref('numpy.array')}({short_name(first.container)}, dtype=float)"
        as_float = Candidate(as_float.summary, code)
    if type(value) is not int:
        return what, [as_float]
    if value.bit_length() >= 64:
        return "is an integer too large for int64", [as_float]
    enable = f'{ref("jax.config.update")}("jax_enable_x64", True)  # before any array is made'
    widen = Candidate("if it has to stay an exact integer, turn on 64-bit types.", enable)
    return "is an integer too large for int32", [as_float, widen]
