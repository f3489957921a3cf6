"""An `in_axes` or `out_axes` whose form does not fit, whatever the sizes are."""

from __future__ import annotations

from itertools import islice
from typing import Any

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits import trees
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import Edit, item, replace
from jaxexplain._edits.signatures import by_position
from jaxexplain._evidence.classes.rebuilding import hand_registered
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import written_at
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.batching import function_to_map, mapped_result
from jaxexplain._libraries.lifted.mapped_axes import Mapping, misfits, with_axes
from jaxexplain._rules.control._differences import sides
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._rules.functions import function_title, result_of
from jaxexplain._rules.privacy import may_show, shown
from jaxexplain._rules.remedies import MAX_PATCHED
from jaxexplain._rules.wording import counted
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import sketch
from jaxexplain._values.arrays import array_type
from jaxexplain._values.callees import callee_of
from jaxexplain._values.differences import Difference, How
from jaxexplain._values.kinds import describe
from jaxexplain._values.trees import Key, Place, children, is_node, leaves, type_of


def set_entries(
    mapping: Mapping, option: str, axes: dict[tuple[Key, ...], Any], whole: str | None
) -> list[Edit]:
    """Change the numbers that are written for these very leaves, or else the whole option."""
    few = axes if len(axes) <= MAX_PATCHED else {}
    edits = [
        replace(site, str(axis))
        for keys, axis in few.items()
        for site in written_at(mapping.written(option), keys)[-1:]
        if site.is_a(forms.Literal, forms.Unary)
    ]
    return edits if edits and len(edits) == len(axes) else mapping.set(option, whole)


def axes_text(axes: Any, near: Site | None) -> str | None:
    """Code for a small tree of axes."""
    if axes is None or type(axes) is int:
        return str(axes)
    if type(axes) not in (tuple, list, dict) or len(axes) > 12:
        return None
    return trees.display(axes, [axes_text(part, near) for _, part in children(axes)], near)


def spelt_out(value: Any, spec: Any, new: dict[tuple[Key, ...], Any], at: tuple[Key, ...]) -> Any:
    """`spec`, with the axes in `new` at those paths of `value`. UNKNOWN where that is too long."""
    if at in new or not any(keys[: len(at)] == at for keys in new):
        return new.get(at, spec)
    if type(value) not in (dict, tuple, list) or len(value) > 12:
        return UNKNOWN
    specs = dict(children(spec)) if spec is not None and is_node(spec) else {}
    parts = {k.name: spelt_out(v, specs.get(k, spec), new, (*at, k)) for k, v in children(value)}
    return parts if type(value) is dict else type(value)(parts.values())


def as_positional(mapping: Mapping) -> list[Edit]:
    """The edits that pass the keyword arguments by position, if they are written in that order."""
    named, callee = mapping.arguments[len(mapping.positional) :], callee_of(mapping.function)
    expected = callee.positional[len(mapping.positional) : len(mapping.arguments)] if callee else ()
    edits = [by_position(a.site) for a in named if a.site]
    return edits if [*expected] == [a.name for a in named] and len(edits) == len(named) else []


def _shown_axes(
    evidence: Evidence, mapping: Mapping, axes: Any, near: Site | None = None
) -> str | None:
    """The same as `axes_text`, unless a number in them may be data."""
    ranks = (_rank(p.value) for a in mapping.arguments for p in islice(leaves(a.value), 1000))
    text, rank = axes_text(axes, near), max(ranks, default=0)
    return (
        text if text and all(may_show(p.value, evidence, rank + 1) for p in leaves(axes)) else None
    )


def unfit_in_axes(evidence: Evidence, mapping: Mapping) -> Finding | None:
    if mapping.is_per_argument and len(mapping.in_axes) != len(mapping.positional):
        return _wrong_count(evidence, mapping)
    for argument in mapping.arguments:
        if found := misfits(mapping.axes_of(argument), argument.value):
            entry = (Key(argument.position),) * mapping.is_per_argument
            return _no_prefix(evidence, mapping, "in_axes", entry, argument.name, found)
    return None


def _wrong_count(evidence: Evidence, mapping: Mapping) -> Finding:
    axes, given = tuple(mapping.in_axes), mapping.positional
    named = [argument for argument in mapping.arguments if argument.position is None]
    site = mapping.written("in_axes")
    fix = Candidate("give `in_axes` one entry for each positional argument: an axis, or None.")
    if named and len(axes) == len(mapping.arguments):
        fix = Candidate(
            f"pass `{named[0].name}` by position. `in_axes` does not apply to keyword arguments, "
            "which are always mapped along axis 0.",
            edits=as_positional(mapping),
        )
    elif (fitting := _fitting_entries(mapping)) and (
        text := _shown_axes(evidence, mapping, fitting, site)
    ):
        fix = Candidate(fix.summary, f"in_axes={text}", mapping.set("in_axes", text))
    return Finding(
        f"`in_axes` has {len(axes)} {'entry' if len(axes) == 1 else 'entries'}, but "
        f"{function_title(mapping.function, mapping.call.site)} is called with "
        f"{counted(len(given), 'positional argument')}.",
        [
            Culprit(
                "in_axes", f"is {_shown_axes(evidence, mapping, axes, site) or describe(axes)}"
            ),
            *(
                Culprit(a.name, f"is {sketch(a.value)}" + ", given by keyword" * (a in named))
                for a in mapping.arguments[:6]
            ),
        ],
        [fix],
        proof=Proof.ROOT,
    )


def _fitting_entries(mapping: Mapping) -> tuple[Any, ...] | None:
    axes, given = tuple(mapping.in_axes), [a.value for a in mapping.positional]
    if len(given) == 1 and type(given[0]) in (tuple, list) and len(given[0]) == len(axes):
        return (type(given[0])(axes),)
    if len(axes) > len(given):
        return axes[: len(given)] if all(axis is None for axis in axes[len(given) :]) else None
    sizes = [_sizes(value, spec) for value, spec in zip(given, axes, strict=False)]
    known = set().union(*sizes)
    if len(known) != 1 or None in known:
        return None
    return (*axes, *(0 if _sizes(value, 0) == known else None for value in given[len(axes) :]))


def _sizes(value: Any, axes: Any) -> set[int | None]:
    found = ((array_type(p.value), axis) for p, axis in with_axes(value, axes) if axis is not None)
    return {
        t.shape[axis] if t and -len(t.shape) <= axis < len(t.shape) else None for t, axis in found
    }


def _no_prefix(
    evidence: Evidence,
    mapping: Mapping,
    option: str,
    entry: tuple[Key, ...],
    name: str,
    found: list[Difference],
) -> Finding:
    first = found[0]
    made = written_at(mapping.written(option), (*entry, *first.place.keys))
    edits = trees.repack(made[-1], first.left, first.right) if made and len(found) == 1 else []
    outline = {key.name: 0 for key, _ in children(first.right)}
    like = outline if type(first.right) is dict else tuple(outline.values())
    culprits = []
    for change in found:
        spec, value = sides(change)
        spec = _shown_axes(evidence, mapping, change.left) or spec
        if type(change.right) is dict or value.startswith("one "):
            value = describe(change.right)
        path = f"{option}{''.join(map(str, entry))}{change.place.suffix}"
        culprits.append(Culprit(name + change.place.suffix, f"is {value}, but {path} is {spec}"))
    fix = Candidate(
        f"give `{option}` the structure of `{name}{first.place.suffix}`, with an axis or None for "
        "each part. One axis will do for a whole part.",
        axes_text(like, None) if like and type_of(first.right) in (dict, tuple) else None,
        edits,
    )
    cls = type_of(first.right)
    if first.how is How.KEYS and cls in dict(hand_registered()):
        fix = Candidate(
            f"have the flatten of `{cls.__name__}` return the same children whatever they hold: "
            "its fields as they are, without flattening them or leaving out a None."
        )
    message = f"`{option}` does not have the structure of `{name}`."
    return Finding(message, culprits, [fix], proof=Proof.ROOT)


def malformed_in_axes(evidence: Evidence) -> Finding | None:
    """`jax.vmap(f, in_axes={...})`, which JAX refuses before any call."""
    call = evidence.failing("vmap")
    given = call["in_axes"] if call and not call.is_transformed else None
    if not (call and given) or given.value is UNKNOWN or given.value is None:
        return None
    function = function_to_map(call.frame) if call.frame else call.option("fun")
    axes, callee = given.value, callee_of(function)
    stray = next((p for p in leaves(axes) if type(p.value) is not int), None)
    if stray is None and type(axes) in (int, tuple, list):
        return None
    site = given.site or (evidence.site and evidence.site.argument(None, "in_axes"))
    names = callee.positional if callee else ()
    fix = Candidate("give `in_axes` one entry for each positional argument: an int, or None.")
    if stray is None and type(axes) is dict and {*axes} <= {*names}:
        is_public = all(may_show(each.value, evidence, 1) for each in leaves(axes))
        text = axes_text(tuple(axes.get(name, 0) for name in names), site) if is_public else None
        fix = Candidate(
            fix.summary, text and f"in_axes={text}", [replace(site, text)] if site and text else []
        )
    elif stray is None and len(names) == 1:
        edits = [replace(site, f"({item(site)},)")] if site and not site.items else []
        fix = Candidate(
            f"put it in a tuple, as the entry for `{names[0]}`.", "in_axes=(..., )", edits
        )
    place = stray or Place(axes)
    return Finding(
        "`in_axes` must be an int, None, or a tuple with an entry for each argument of "
        f"{function_title(function, evidence.site)} ({', '.join(names)}).",
        [Culprit(f"in_axes{place.suffix}", f"is {describe(place.value)}")],
        [fix],
        site,
        proof=Proof.ROOT,
    )


def unfit_out_axes(evidence: Evidence, mapping: Mapping) -> Finding | None:
    results = (mapped_result(frames) for _, frames in evidence.attempts)
    value, varying = next((r for r in results if r[0] is not UNKNOWN), (UNKNOWN, set()))
    axes = mapping.call.option("out_axes", 0)
    if value is UNKNOWN or mapping.call.package != "jax":
        return None
    if found := misfits(axes, value):
        return _no_prefix(evidence, mapping, "out_axes", (), "result", found)
    result = result_of(mapping.function, value, mapping.call.site)
    wrong = [
        (result.part(place), axis)
        for place, axis in with_axes(value, axes)
        if (id(place.value) in varying if axis is None else not _can_insert(axis, place.value))
    ]
    if not wrong:
        return None
    site, (first, axis) = mapping.written("out_axes"), wrong[0]
    new = {leaf.keys: 0 if given is None else _rank(leaf.value) for leaf, given in wrong[:100]}
    edits = set_entries(mapping, "out_axes", new, axes_text(spelt_out(value, axes, new, ()), site))
    summary = f"give it the axis {new[first.keys]} in `out_axes`."
    check = "that what takes the result expects the batch on that axis"
    fixes = [Candidate(summary, edits=edits, check=check)]
    problem = f"asks for axis {shown(axis, evidence)} of `{first.path}`, which has too few axes"
    if axis is None:
        claim = f"`{first.path}` is the same for all items"
        problem = f"says that {claim}, but it depends on a mapped argument"
        fixes.append(
            Candidate("if it should be one value, reduce it with `lax.pmean` over an `axis_name`.")
        )
    culprits = [
        Blame(
            leaf,
            f"{sketch(leaf.value)} for each item",
            f", and its `out_axes` is {shown(given, evidence)}",
        )
        for leaf, given in wrong[:3]
    ]
    return Finding(f"`out_axes` {problem}.", culprits, fixes, site)


def _rank(value: Any) -> int:
    found = array_type(value)
    return len(found.shape) if found else 0


def _can_insert(axis: int, value: Any) -> bool:
    return -_rank(value) - 1 <= axis <= _rank(value)
