"""A generator, map, range, zip or dict view stands in for data."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, item, replace, wrap
from jaxexplain._evidence.calls import CONVERTERS, JOINERS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame, static_advice_note
from jaxexplain._rules.conversion import MAX_CONVERSIONS, converted, short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import joined
from jaxexplain._rules.values._contents import lost_from_numbers
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.iterators import is_finite
from jaxexplain._values.kinds import Kind, describe

_ALONG_AN_AXIS = ("vmap", "pmap", "scan", "lax.map", "associative_scan")
_ARRAY, _ARANGE = ref("jax.numpy.array"), ref("jax.numpy.arange")


@rule("lazy-iterable", is_symptom=True)
def lazy_iterable(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.LAZY)
    if not suspects:
        return None
    first = suspects[0]
    return blame(
        suspects,
        f"`{first.path}` is {describe(first.value)}. JAX does not iterate over one: "
        f"{first.user} needs the items themselves.",
        _fixes([s for s in suspects if type(s.value) is type(first.value)]),
        notes=[static_advice_note(evidence, first)],
    )


def _fixes(suspects: list[Suspect]) -> list[Candidate]:
    first, taker = suspects[0], suspects[0].call.name if suspects[0].call else ""
    if type(first.value) is range:
        summary = f"make it an array, with `{_ARANGE}`."
        check = lost_from_numbers(first) or "that no Python loop or index needs its items as ints"
        return [converted(suspects, summary, _ARRAY + "({})", _arange, check=check)]
    if type(first.value) is zip and taker in _ALONG_AN_AXIS:
        why = f"{first.user} goes along all of them together."
        summary = f"pass the arrays themselves, as a tuple: {why}"
        check = "that they have one length: `zip` stopped at the shortest"
        return [
            converted(suspects, summary, "(first, second)", _unzip, check=check, at_origin=True)
        ]
    if not all(is_finite(each.value) for each in suspects[:MAX_CONVERSIONS]):
        name = short_name(first)
        return [
            Candidate("if one item is meant, take the next.", f"next({name})"),
            Candidate("if all are meant, and it comes to an end, collect them.", f"list({name})"),
        ]
    # At the use, since what it draws from may change until then.
    use = first.site
    binding = Binding.of(use) if use and not first.keys else None
    if issubclass(type(first.value), Iterator) and use and binding and binding.reads_after(use):
        name = short_name(first)
        return [Candidate(f"`{name}` is read again, and gives its items once. Make it a list.")]
    used_up = "that nothing reads it afterwards: this uses it up" * issubclass(
        type(first.value), Iterator
    )
    convert = partial(
        converted, suspects, check=joined("that all its items are wanted at once", used_up)
    )
    is_leaf = first.role in (Role.LEAF, Role.RESULT) and taker not in _ALONG_AN_AXIS
    if is_leaf or taker in CONVERTERS + JOINERS:
        return [convert("make a list of it first.", "list({})", _listed)]
    in_array = partial(_listed, function=_ARRAY)
    return [convert("collect its items in an array.", _ARRAY + "(list({}))", in_array)]


def _arange(site: Site) -> Edit:
    is_made_here = site.calls("builtins.range")
    return replace(site.called, _ARANGE) if site.called and is_made_here else wrap(site, _ARRAY)


def _listed(site: Site, function: str = "") -> Edit:
    code = f"[{site.text[1:-1]}]" if site.is_a(forms.Comprehension) else f"list({item(site)})"
    return replace(site, f"{function}({code})" if function else code)


def _unzip(site: Site) -> Edit | None:
    match site.form:
        case forms.Call(_, [_, _, *_] as parts) if site.calls("builtins.zip"):
            if all(is_array(p.value) or p.is_a(forms.Call, forms.Subscript) for p in parts):
                return replace(site, f"({', '.join(part.text for part in parts)})")
    return None
