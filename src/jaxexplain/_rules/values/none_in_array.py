"""None is an element of what should become an array."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._edits.templates import arguments_of
from jaxexplain._evidence.calls import CONVERTERS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._rules.blame import blame, site_of, static_advice_note
from jaxexplain._rules.conversion import short_name
from jaxexplain._rules.finding import Blame, Finding, rule
from jaxexplain._rules.values._contents import Contents
from jaxexplain._rules.values._none_sources import why_none
from jaxexplain._rules.wording import counted, listing
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._source.variables import reads_like
from jaxexplain._values.kinds import Kind, describe, holds_jax_array
from jaxexplain._values.objects import is_a
from jaxexplain._values.trees import Key

_LIMITERS = ("clip", "minimum", "maximum")


@rule("none-in-array")
def none_in_array(evidence: Evidence) -> Finding | None:
    if nones := evidence.rejected(Kind.NONE, roles=(Role.ELEMENT,)):
        first = nones[0]
        is_empty = all(item is None for item in first.place.lineage()[-2].value)
        otherwise = f" in {counted(len(nones), 'place')}, and an array has no such value"
        return blame(nones, *_account(evidence, first.container, first, is_empty, otherwise))
    arrays = evidence.rejected(Kind.OBJECT_ARRAY)
    contents = Contents(arrays[0].value) if arrays else None
    if not (contents and (gaps := contents.positions_of(type(None)))):
        return None
    array, made = arrays[0], arrays[0].origin
    rows = made.argument(0) if made and made.calls("numpy.array", "numpy.asarray") else None
    gap = Value(array.name, None, rows, keys=tuple(map(Key, contents.index(gaps[0]))))
    otherwise = ", so NumPy gave it dtype object, which JAX cannot use"
    message, fixes = _account(evidence, array, gap, len(gaps) == len(contents.items), otherwise)
    where = listing([str(contents.index(gap)) for gap in gaps[:3]])
    where += f", and {len(gaps) - 3:,} more like it" if len(gaps) > 3 else ""
    what = f"{describe(array.value)} with None at {where}"
    notes = [static_advice_note(evidence, array), contents.sampling_note]
    return Finding(message, [Blame(array, what)], fixes, site_of(array), notes)


def _account(
    evidence: Evidence, whole: Suspect, gap: Value, is_empty: bool, otherwise: str
) -> tuple[str, list[Candidate]]:
    if why := why_none(evidence, gap):
        others = [] if why[1].edits else _missing_data(whole)
        return f"`{whole.path}` contains None, because {why[0]}.", [why[1], *others]
    made = Value(gap.name, None, gap.site).origin or whole.origin
    if not (made and (_placeholders(made) or made.calls("numpy.empty", "numpy.full"))):
        return f"`{whole.path}` contains None{otherwise}.", _missing_data(whole)
    if not is_empty:
        fill = "fill every slot: check the bounds and conditions of the code that assigns them."
        start = f"`{whole.path}` was preallocated with None ({made.where})"
        return f"{start}, and not every slot was filled.", [Candidate(fill)]
    zeros, call, edits = ref("jax.numpy.zeros"), whole.call, []
    if call and call.name in CONVERTERS and call.site == made.parent and (n := _placeholders(made)):
        given = ", ".join([n.text, *arguments_of(made.parent)[1:]])
        edits = [replace(made.parent, f"{zeros}({given})")]
    summary = f"preallocate with a number: `{zeros}` or `{ref('jax.numpy.full')}`."
    return f"`{made.brief}` preallocates with None, but an array cannot have empty slots.", [
        Candidate(summary, None, edits, check="that every slot is filled later, or may stay 0"),
        Candidate(f"collect the items in a list, and `{ref('jax.numpy.stack')}` it at the end."),
    ]


def _placeholders(site: Site) -> Site | None:
    """The `n` of `[None] * n` or of `[None for _ in range(n)]`."""
    match site.form:
        case forms.Binary(left, "*", count) if [i.literal for i in left.items or ()] == [None]:
            return count
        case forms.Comprehension(_, item, [forms.Clause(_, items)]) if item.literal is None:
            is_counted = items.calls("builtins.range") and not items.argument(1)
            return items.argument(0) if is_counted else None
    return None


def _is_a_limit(use: Site) -> bool:
    """Whether it is in the bounds of a `clip`, or in either side of a `minimum` or `maximum`."""
    taker = use.enclosing(forms.Call)
    if taker is None or taker.method not in _LIMITERS:
        return False
    clipped = taker.argument(0) if taker.calls("jax.numpy.clip", "numpy.clip") else None
    return not (clipped and use in clipped.walk(forms.Name, forms.Attribute, forms.Call))


def _missing_data(suspect: Suspect) -> list[Candidate]:
    name, call, value = short_name(suspect), suspect.call, suspect.value
    is_flat = is_a(value, list, tuple) and not any(is_a(item, list, tuple) for item in value)
    drop = Candidate(
        "drop the missing items, or fill in a default, before making the array.",
        f"[item for item in {name} if item is not None]" if is_flat else None,
    )
    uses = [call.site] if call and call.site else []
    match uses and uses[0].statement.form:
        case forms.Assignment([target]):
            uses += reads_like(target)
    if (call and call.name in _LIMITERS) or any(map(_is_a_limit, uses)):
        inf = ref("numpy.inf")
        return [Candidate(f"if None means no bound, write `{inf}` or `-{inf}` for it."), drop]
    as_nan = Candidate(
        f"if None marks missing data, make it NaN, and skip it with `{ref('jax.numpy.nanmean')}` "
        f"or a mask from `{ref('jax.numpy.isnan')}`.",
        f"{ref('numpy.array')}({name}, dtype=float)  # None becomes {ref('numpy.nan')}",
    )
    return [drop] if holds_jax_array(value) else [as_nan, drop]
