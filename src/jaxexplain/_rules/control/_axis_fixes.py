"""Which mapped size was meant, and the `in_axes` that would fit it."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import jax

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import append, insert_before, replace, set_option, wrap
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.results import places_of
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._libraries.lifted import frames as lifted
from jaxexplain._libraries.lifted.mapped_axes import MappedLeaf, Mapping
from jaxexplain._rules.control._axis_specs import as_positional, axes_text, set_entries, spelt_out
from jaxexplain._rules.remedies import MAX_PATCHED, as_advice
from jaxexplain._rules.risks import FEW_VALUES
from jaxexplain._rules.wording import listing
from jaxexplain._source.functions import Function
from jaxexplain._values.array_trees import shapes_agree
from jaxexplain._values.arrays import is_number
from jaxexplain._values.objects import is_instance_of
from jaxexplain._values.trees import Key, is_node

_SHARED_NAME = re.compile(
    r"param|weight|model|theta|kernel|config|cfg|coef|^(p|w|b|bias|net|self)\d?$", re.I
)


_OWN_KEYS = "that the items are meant to draw different numbers"


def usual_size(mapping: Mapping, mapped: Sequence[MappedLeaf]) -> int | None:
    """The size that the batch most likely has."""
    if type(mapping.size) is int:
        return mapping.size
    # A keyword argument is mapped whether or not its author knew, so it has no say.
    mapped = [leaf for leaf in mapped if leaf.position is not None] or mapped
    groups: dict[Value, list[MappedLeaf]] = {}
    for leaf in mapped:
        groups.setdefault(leaf.root, []).append(leaf)
    votes: Counter[int] = Counter()
    for argument, group in groups.items():
        if len({leaf.size for leaf in group}) == 1 and group[0].size is not None:
            votes[group[0].size] += 1 if _is_shared(argument) else 3 + _is_renamed(argument)
    counts = Counter(leaf.size for leaf in mapped if leaf.size is not None and not _is_key(leaf))
    inner = {size for leaf in mapped if len(leaf.shape) > 1 for size in leaf.shape[1:]}
    # In a tie, a size that is also some array's inner axis is a feature size, unless each
    # argument was given its axis: then that array has its batch on another axis.
    common = set.intersection(*({*leaf.shape} for leaf in mapped))
    is_spelt_out = mapping.is_per_argument or not mapping.has_axes
    return max(
        counts,
        key=lambda size: (
            votes[size] // 3,
            is_spelt_out and size in common,
            votes[size],
            counts[size],
            (size in inner) == is_spelt_out,
            size in common and size == mapped[0].size,  # either could be turned: trust the first
            size,
        ),
        default=None,
    )


def _is_shared(argument: Value) -> bool:
    return bool(_SHARED_NAME.search(argument.name))


def _is_renamed(argument: Value) -> bool:
    """`points` for the parameter `point`: the caller has many, and the function takes one."""
    written = argument.site.path if argument.site else None
    return bool(written and written != argument.name and argument.name.lower() in written.lower())


def _is_key(leaf: MappedLeaf) -> bool:
    found = leaf.type
    is_raw = found is not None and str(found) == "uint32[2]"
    return is_raw or (found is not None and not found.shape and found.has(jax.dtypes.prng_key))


def size_fixes(
    mapping: Mapping, odd: list[MappedLeaf], usual: list[MappedLeaf], size: int | None
) -> list[Candidate | None]:
    first = odd[0]
    if is_instance_of(first.root.value, "flax.nnx.Rngs"):
        return [_split_rngs(mapping, size)]
    if len(odd) == 1 and _is_key(first):
        return [_split_key(mapping, first, usual, size)]
    if stacked := _stacked(odd, size):
        return [stacked]
    if not mapping.has_axes:
        return [_scanned(mapping, odd, usual, size)]
    if size is None or not usual:
        if first.size is not None:
            return [Candidate(f"leave out `{mapping.size_option}`, or make it {first.size}.")]
        if first.shape:
            return [Candidate(f"give `{first.path}` an axis that it has in `in_axes`.")]
        shared_by_all = "give it None in `in_axes` if all items share it"
        return [Candidate(f"pass a batch for `{first.path}`, or {shared_by_all}.")]
    arguments = list(dict.fromkeys(leaf.root for leaf in odd))
    if static := _static_count(mapping, first):
        return [static]
    is_chosen = mapping.is_per_argument
    is_evident = first.size is None or any(
        _is_shared(a)
        or a.position is None
        or len({leaf.size for leaf in odd if leaf.root is a}) > 1
        for a in arguments
    )
    moved = _with_axes(mapping, odd, usual, [_other_axis(leaf, size) for leaf in odd])
    shared = _with_axes(mapping, odd, usual, [None] * len(odd))
    turned = [_other_axis(leaf, first.size) for leaf in usual] if first.size else [UNKNOWN]
    reverse = _with_axes(mapping, usual, odd, turned)
    siblings = [leaf for leaf in usual if leaf.root is first.root]
    is_alone = len(odd) == 1 and len(siblings) > 2 and first.size is not None and not moved
    if is_alone and not any(leaf.shape[1:] == first.shape for leaf in siblings):
        return []  # one batch, of which one part has another length
    if moved and reverse and not (is_chosen or is_evident):
        # Either side may be the one that is turned, and only the author knows which.
        return [as_advice(moved), as_advice(reverse)]
    if moved and (is_chosen or not is_evident):
        return [moved, as_advice(shared)]
    is_near = first.size is not None and abs(first.size - size) == 1 and size > 3
    is_feature = any(first.size in leaf.shape[1:] for leaf in usual)
    keeps_name = first.site and first.site.path == first.name
    if is_evident or (not is_chosen and (is_feature or (keeps_name and not is_near))):
        return [shared]
    if shared is None or is_near:
        return []
    return [dataclasses.replace(shared, edits=(), only_fits=is_chosen)]


def _other_axis(leaf: MappedLeaf, size: int) -> Any:
    return leaf.shape.index(size) if leaf.shape.count(size) == 1 else UNKNOWN


def _with_axes(
    mapping: Mapping, odd: list[MappedLeaf], usual: list[MappedLeaf], axes: list[Any]
) -> Candidate | None:
    """The `in_axes` in which the odd leaves have these axes."""
    if any(axis is UNKNOWN for axis in axes):
        return None
    changed: dict[Value, dict[tuple[Key, ...], Any]] = {}
    for leaf, axis in zip(odd[:1000], axes, strict=False):
        changed.setdefault(leaf.root, {})[leaf.keys] = axis
    named = [argument for argument in mapping.arguments if argument.position is None]
    by_position = as_positional(mapping) if any(a in changed for a in named) else None
    if by_position == []:
        return Candidate(
            f"pass `{odd[0].name}` by position, with its own entry in `in_axes`, "
            "or bind it with `functools.partial`. A keyword argument is always mapped along axis "
            "0."
        )
    entries, paths = [], []
    for argument in mapping.arguments if by_position else mapping.positional:
        spec, new = mapping.axes_of(argument), changed.get(argument, {})
        spec = spec if lifted.array_axis(spec) is UNKNOWN else lifted.array_axis(spec)
        fits_in_part = any(leaf.root is argument for leaf in usual)
        is_alone = all(leaf.root is argument for leaf in usual)
        by_leaf = fits_in_part and (is_alone or not _is_shared(argument))
        if new and not by_leaf and len({*new.values()}) == 1:
            spec = next(iter(new.values()))
            paths.append(f"`{argument.name}`")
        elif new:
            spec = spelt_out(argument.value, spec, new, ())
            paths += [f"`{argument.name}{''.join(map(str, keys))}`" for keys in new]
        entries.append(spec)
    text = axes_text(tuple(entries), mapping.call.site)
    new_axes = {(Key(leaf.position), *leaf.keys): a for leaf, a in zip(odd, axes, strict=True)}
    edits = set_entries(mapping, "in_axes", {} if by_position else new_axes, text)
    summary = (
        f"share {listing(paths)} among all items, with None in `in_axes`."
        if axes[0] is None
        else f"map {listing(paths)} along axis {axes[0]}, which has the right size."
    )
    if by_position:
        summary += " That takes a positional argument: one given by keyword is always mapped."
        edits = edits and [*edits, *by_position]
    check = (
        "that it is the same for all items, and no batch of the wrong size"
        if axes[0] is None
        else None
    )
    return Candidate(summary, text and f"in_axes={text}", edits, check=check)


def _split_key(mapping: Mapping, leaf: MappedLeaf, usual: list[MappedLeaf], size: Any) -> Candidate:
    count, split = str(size or "count"), ref("jax.random.split")
    for other in usual[:1]:
        if other.site and other.site.path and not other.keys:
            count = f"{other.site.path}.shape[{other.axis}]"
    call = mapping.call.site
    here = [site for site in places_of(leaf)[:1] if call and site.statement == call.statement]
    return Candidate(
        f"`{leaf.path}` is one PRNG key. Split it, so that each item gets its own.",
        f"{split}({leaf.path}, {count})",
        [wrap(site, split, count) for site in here if size],
        check=_OWN_KEYS,
    )


def _split_rngs(mapping: Mapping, size: int | None) -> Candidate:
    made = mapping.application
    given = made.option(mapping.size_option) if made else None
    line = f"@{ref('flax.nnx.split_rngs')}(splits={given.text if given else size or 'count'})"
    is_placed = made and made.decorates and (given or size)
    return Candidate(
        "split the random streams first, so that each item gets its own key.",
        line,
        [insert_before(made.site, line)] if made and is_placed else [],
        check=_OWN_KEYS,
    )


def _stacked(odd: list[MappedLeaf], size: int | None) -> Candidate | None:
    """To JAX a list of like items is a tree with a leaf for each, and has no axis."""
    root = odd[0].root
    items = [*root.value] if type(root.value) in (list, tuple) else []
    is_batch = len(items) > 2 and len(items) == size if odd[0].size else len(items) > 1
    if not is_batch or any(leaf.root is not root for leaf in odd) or len(odd) % len(items):
        return None
    if not all(shapes_agree(each, items[0]) for each in items[:50]) or is_number(items[0]):
        return None
    stack = ref("jax.numpy.stack")
    code = f"{stack}({root.written})"
    if is_node(items[0]):
        code = f"{ref('jax.tree.map')}(lambda *leaves: {stack}(leaves), *{root.written})"
    return Candidate(
        f"`{root.written}` is {len(items)} separate items. Stack them on an axis.", code
    )


def _static_count(mapping: Mapping, leaf: MappedLeaf) -> Candidate | None:
    """`pmap` traces what it shares too, which a `range` could not take."""
    call, position = mapping.call, leaf.root.position
    function = Function.of(call.wraps, call.site) if call.name == "pmap" else None
    reads = function.reads(leaf.name) if function and type(leaf.root.value) is int else []
    if position is None or not any(read.parent.calls("builtins.range") for read in reads):
        return None
    application, option = application_of(call), "static_broadcasted_argnums"
    is_unset = application and not application.option(option)
    edits = [set_option(application, option, str(position))] if application and is_unset else []
    summary = f"`{leaf.name}` counts the rounds of a loop, so make it static."
    return Candidate(summary, f"{option}={position}", edits, check=FEW_VALUES)


def _scanned(
    mapping: Mapping, odd: list[MappedLeaf], usual: list[MappedLeaf], size: Any
) -> Candidate | None:
    first = odd[0]
    site, call = first.site, mapping.call.site
    if type(first.root.value) is int and mapping.call.name == "scan":
        is_last = site and call and call.argument(2) == site and not call.argument(3, "length")
        edits = [replace(site, f"None, length={site.text}")] if site and is_last else []
        summary = "give a number of steps as `length`."
        check = "that the body needs no item: it is given None"
        return Candidate(summary, "xs=None, length=count", edits, check=check)
    if first.size is None:
        return Candidate(f"take `{first.path}` out of `xs`, and let the body use it directly.")
    if all(_other_axis(leaf, size) is not UNKNOWN for leaf in odd):
        # At the call a transpose would end the error whatever its cause.
        move, call_scope = ref("jax.numpy.moveaxis"), call and call.scope
        edits = [
            append(made, ".T")
            if len(leaf.shape) == 2
            else wrap(made, move, str(_other_axis(leaf, size)), "0")
            for leaf in odd[:MAX_PATCHED]
            for made in places_of(leaf)[:1]
            if made.scope != call_scope
        ]
        return Candidate(
            f"move the axis of size {size} of `{first.path}` to the front.",
            f"{move}({first.path}, {_other_axis(first, size)}, 0)",
            edits if len(edits) == len(odd) else [],
        )
    if not usual:
        return Candidate(f"leave out `length`, or slice `{first.path}` to {size} steps.")
    if abs(first.size - size) == 1:
        longer = first if first.size > size else usual[0]
        return Candidate(
            f"`{longer.path}` has one entry more than there are steps. Drop its last with `[:-1]`, "
            "or its first with `[1:]`.",
            only_fits=True,
        )
    return None
