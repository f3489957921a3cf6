"""Python's `max`, `min`, `any`, `all` and `sorted`, and their forms for arrays."""

from __future__ import annotations

from functools import reduce

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, atom, replace
from jaxexplain._origins.dependence import is_traced
from jaxexplain._rules.risks import joined
from jaxexplain._rules.tracing._traced_use import TracedUse
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type

_OF_ONE = {"max": "max", "min": "min", "any": "any", "all": "all", "sorted": "sort"}
_NO_BOOL = "that the result is not added up or inverted with `~`: it is no Python bool now"
ASKING = tuple(f"builtins.{name}" for name in (*_OF_ONE, "bool"))


def array_form(call: Site, use: TracedUse) -> Candidate:
    """Replace this call, and the others of its kind in the function that have traced arguments."""
    if call.calls("builtins.bool") and (given := call.argument(0)):
        edits = [replace(call, f"{atom(given)}.astype(bool)")]
        return Candidate("keep it as an array.", edits=edits, check=_NO_BOOL)
    others = (c for c in (call.function or call).walk(forms.Call) if c == call or is_traced(c))
    found = {other: twin for other in others if (twin := _replacement(other))}
    if call not in found:
        name = next((name for name in ("max", "min") if call.calls(f"builtins.{name}")), "sort")
        finder = ref(f"jax.numpy.arg{name}")
        return Candidate(
            f"compare inside JAX: compute an array of the keys, and index with its `{finder}`."
        )
    check = joined(*(_difference(each, use) for each in [call, *found]))
    summary = f"use `{found[call][0]}`, which compares inside JAX."
    return Candidate(summary, edits=[edit for _, edit in found.values()], check=check)


def _difference(call: Site, use: TracedUse) -> str:
    """Where the array form may give something else than Python's function."""
    name = next(name for name in _OF_ONE if call.calls(f"builtins.{name}"))
    if name == "sorted":
        return "that no value is NaN, and that an array will do for the list"
    if name in ("any", "all"):
        return _NO_BOOL
    tie = "; and the derivative at a tie, which is now the mean of both" * use.is_differentiated
    return (
        "that no value is NaN, which Python may skip, and that each number fits the dtype of the "
        f"arrays, which are now compared item by item{tie}"
    )


def _replacement(call: Site) -> tuple[str, Edit] | None:
    name = next((name for name in _OF_ONE if call.calls(f"builtins.{name}")), None)
    form = call.form
    if not (name and isinstance(form, forms.Call) and form.args):
        return None
    if form.keywords or any(call.walk(forms.Starred)):
        return None
    if form.args[1:]:
        twin = ref(f"jax.numpy.{name}imum")
        nested = reduce(lambda a, b: f"{twin}({a}, {b})", (each.text for each in form.args))
        return twin, replace(call, nested) if form.args[2:] else replace(form.function, twin)
    twin, (items,) = ref(f"jax.numpy.{_OF_ONE[name]}"), form.args
    if array_type(items.value) or items.is_a(forms.Comparison, forms.Binary):
        return twin, replace(form.function, twin)
    listed = f"[{items.text[1:-1]}]" if items.is_a(forms.Comprehension) else items.text
    listed = f"list({listed})" if items.method == "values" else listed
    return twin, replace(call, f"{twin}({ref('jax.numpy.asarray')}({listed}))")
