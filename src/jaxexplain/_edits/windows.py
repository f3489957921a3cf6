"""A slice such as `i * n : (i + 1) * n`, whose start is traced and whose width is not."""

from __future__ import annotations

from collections import Counter

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, atom, replace
from jaxexplain._guard import UNKNOWN
from jaxexplain._origins.dependence import is_traced
from jaxexplain._source import forms
from jaxexplain._source.indexing import Indexing
from jaxexplain._source.operands import assigned
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type, is_jax_array

MAX_DEPTH = 6
Polynomial = Counter[tuple[str, ...]]  # the coefficient of each product of factors


def as_window(sliced: Indexing) -> Edit | None:
    """The same items by a dynamic slice or, failing that, by an array of indices."""
    windows: dict[int, tuple[Site, str, Site | None]] = {}
    for axis, index in enumerate(sliced.indices):
        if isinstance(bounds := index.form, forms.Slice) and is_traced(index):
            if not (bounds.start and (width := _width(bounds))):
                return None
            windows[axis] = bounds.start, width, bounds.step
    if not windows or sliced.site.is_target:
        return None
    held, found = sliced.array.value, array_type(sliced.array.value)
    is_jax = held is UNKNOWN or is_jax_array(held)
    array = sliced.array.text if is_jax else f"{ref('jax.numpy.asarray')}({sliced.array.text})"
    axis, (start, width, step) = min(windows.items())
    is_plain = not any(step for *_, step in windows.values()) and all(
        at in windows or index.text == ":" for at, index in enumerate(sliced.indices)
    )
    is_block = is_plain and found and len(found.shape) == len(windows) > 1
    corner = f"({', '.join(start.text for start, *_ in windows.values())})"
    if call := sliced.update:
        value = call.argument(0) if call.method == "set" else None
        given = array_type(value.value) if value else None
        fits = (
            given and found and (len(given.shape), given.dtype) == (len(found.shape), found.dtype)
        )
        if value and (is_block or (is_plain and fits and len(windows) == 1)):
            name, where = ("", corner) if is_block else ("_in_dim", f"{start.text}, axis={axis}")
            function = ref(f"jax.lax.dynamic_update_slice{name}")
            return replace(call, f"{function}({array}, {value.text}, {where})")
    elif is_block:
        sizes = ", ".join(width for _, width, _ in windows.values())
        return replace(sliced.site, f"{ref('jax.lax.dynamic_slice')}({array}, {corner}, ({sizes}))")
    elif is_plain:
        for axis, (start, width, _) in windows.items():
            along = f", axis={axis}" if axis else ""
            array = f"{ref('jax.lax.dynamic_slice_in_dim')}({array}, {start.text}, {width}{along})"
        return replace(sliced.site, array)
    offsets = f"{ref('jax.numpy.arange')}({f'0, {width}, {step.text}' if step else width})"
    is_single = len(windows) == 1 and is_jax
    return replace(sliced.indices[axis], f"{atom(start)} + {offsets}") if is_single else None


def _width(bounds: forms.Slice) -> str | None:
    """`stop - start` as source, if no traced value is left in it."""
    if not (bounds.start and bounds.stop) or (bounds.step and bounds.step.literal is UNKNOWN):
        return None
    traced: set[str] = set()
    terms = _expand(bounds.stop, traced, MAX_DEPTH)
    terms.subtract(_expand(bounds.start, traced, MAX_DEPTH))
    left = sorted((term for term in terms.items() if term[1]), key=lambda term: not term[0])
    if any(traced.intersection(factors) for factors, _ in left):
        return None
    texts = (" * ".join([str(n)] * (n != 1 or not factors) + [*factors]) for factors, n in left)
    return " + ".join(texts).replace("+ -", "- ")


def _expand(site: Site, traced: set[str], depth: int) -> Polynomial:
    match depth and site.form:
        case forms.Literal(int(number)):
            return Counter({(): number})
        case forms.Binary(left, "+" | "-" | "*" as sign, right):
            a, b = _expand(left, traced, depth - 1), _expand(right, traced, depth - 1)
            if sign != "*":
                (a.update if sign == "+" else a.subtract)(b)
                return a
            product: Polynomial = Counter()
            for factors, count in b.items():
                product.update({tuple(sorted(f + factors)): c * count for f, c in a.items()})
            return product
        case forms.Name() if (
            (made := assigned(site)) and made.is_a(forms.Binary) and is_traced(site)
        ):
            return _expand(made, traced, depth - 1)
    if is_traced(site):
        traced.add(atom(site))
    return Counter({(atom(site),): 1})
