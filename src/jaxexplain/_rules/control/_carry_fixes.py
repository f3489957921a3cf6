"""Which side of a changed carry to correct, the initial value or the body's result, and how."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

import numpy as np

from jaxexplain._edits import trees
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument, quoted, replace
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import Argument, places_of, unshared, users_site
from jaxexplain._evidence.trail import origin
from jaxexplain._evidence.values import Value
from jaxexplain._jax.control_flow import stack_of_carry_change
from jaxexplain._libraries.lifted.loops import Loop
from jaxexplain._origins.derivation import is_grown_from, whole_floats
from jaxexplain._rules.control._differences import (
    are_repacked,
    conformed,
    differs_by_ones,
    kind_rank,
    unpatchable,
)
from jaxexplain._rules.functions import result_of
from jaxexplain._rules.remedies import as_advice, together
from jaxexplain._source import forms
from jaxexplain._source.functions import Function, is_default
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import items_of, traced_type
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.differences import Difference
from jaxexplain._values.trees import Key, Place, type_of

_JOINERS = ("concatenate", "concat", "append", "vstack", "hstack")


@dataclass(frozen=True)
class Change:
    """One part of the carry that differs, on both sides."""

    evidence: Evidence
    loop: Loop
    difference: Difference

    @cached_property
    def before(self) -> Value:
        loop = self.loop
        init = Value(loop.parameter or "carry", loop.before, loop.init)
        found, body = Argument.at(init, self.difference.place), Function.of(loop.body)
        reads = body.reads(loop.parameter) if body and loop.parameter else []
        unpacked = (read.parent.form for read in reads[:1])
        targets = [form.targets[0] for form in unpacked if isinstance(form, forms.Assignment)]
        named = Value("", None, targets[0], keys=found.keys) if targets else None
        is_named = named and named.nearest[0] and named.nearest[0].path
        return changed(found, alias=named.path) if named and is_named else found

    @cached_property
    def after(self) -> Value:
        loop = self.loop
        place = Place(None)
        for key in (Key(0),) * (loop.name == "scan") + self.difference.place.keys:
            place = Place(None, place, key)
        place.value = self.difference.right
        return result_of(loop.body, loop.result, self.evidence.site, "body").part(place)

    @cached_property
    def site(self) -> Site | None:
        """The operation in the body that gives an array its new type, by JAX's own record."""
        stack = stack_of_carry_change(self.evidence.below, self.difference)
        found = users_site(stack, self.evidence)
        return found if found != self.evidence.site else None

    def start(self, summary: str) -> Candidate:
        """Give the initial value the type that comes back."""
        places = unshared(places_of(self.before))[::-1]
        return conformed(summary, places, self.before.value, self.after.value)

    def keep(self, summary: str) -> Candidate:
        """Have the body return the type that went in."""
        return conformed(summary, places_of(self.after), self.after.value, self.before.value)


def carry_fixes(changes: Sequence[Change]) -> list[Candidate | None]:
    """The fixes for the first change. The best has edits if each change has its own."""
    each = [_fixes(change) for change in changes]
    if not all(each):
        return []
    best = together([fixes[0] for fixes in each], len(changes[0].loop.changes))
    likewise = " Likewise for the others." if len(changes) > 1 else ""
    return [changed(best, summary=best.summary + likewise), *map(as_advice, each[0][1:])]


def _fixes(change: Change) -> list[Candidate]:
    left, right, path = change.before.value, change.after.value, change.before.own_name
    before, after = traced_type(left), traced_type(right)
    if before and after:
        return (_dtype if before.shape == after.shape else _shape)(change, before, after)
    if advice := unpatchable(change.difference):
        return [advice]
    if left is None:
        return [_start_with_array(change)]
    if type(left) is type(right) is dict:
        if change.difference.only_left:
            return [_hand_on(change)]
        return [change.start(f"give the initial `{path}` every key that the body adds.")]
    if are_repacked(left, right):
        return [change.keep(f"return a {type_of(left).__name__} for `{path}`, as it went in.")]
    if type(left) is list and len(items_of(right) or ()) > len(left):
        return [_preallocate(change)]
    return [
        Candidate(f"return `{path}` from the body with the parts that it has at the start."),
        Candidate("if the body is right, give the initial value the structure that it returns."),
    ]


def _dtype(change: Change, before: ArrayType, after: ArrayType) -> list[Candidate]:
    path, site, origins = change.before.own_name, change.site, change.evidence.origins
    if not (trees.is_numeric(before) and trees.is_numeric(after)):
        return [Candidate(f"use one kind of value for `{path}`: {before} or {after}.")]
    is_counter = before.has(np.integer) and after.has(np.floating)
    # A weak float is one that only Python's numbers have made so.
    is_by_literal = is_counter and after.weak
    starts = [change.after.hop, origins.hop_at(site) if site else None] if is_by_literal else []
    if literals := whole_floats(origins, starts):
        edits = [replace(each, str(int(each.literal))) for each in literals]
        summary = f"write `{edits[0].text}` for `{literals[0].code}`"
        return [Candidate(f"{summary}, so that `{path}` stays an integer.", edits=edits)]
    divides = is_counter and site and getattr(site.form, "operator", None) == "/"
    start = change.start(f"start `{path}` as {after.dtype}, which is what the body makes of it.")
    back = change.keep(
        f"if it should stay {before.dtype}, {'divide with `//`, or ' if divides else ''}cast it "
        "back before the body returns it."
    )
    # A narrow dtype such as bfloat16 or uint8 was chosen. An integer where floats arise was not.
    is_chosen = kind_rank(before) == kind_rank(after) and before.dtype.itemsize < 4
    return [back, start] if is_chosen and back.edits else [start, back]


def _shape(change: Change, before: ArrayType, after: ArrayType) -> list[Candidate]:
    path, old, new = change.before.own_name, before.shape, after.shape
    is_joined = (
        change.site and change.site.method in _JOINERS and len(old) == len(new) and old < new
    )
    if is_joined and is_grown_from(change.after, change.before):
        return [_preallocate(change)]
    if differs_by_ones(before, after):
        return [change.keep(f"return `{path}` in the shape {old}. Only axes of size 1 differ.")]
    fits = len(old) <= len(new) and all(
        a in (1, b) for a, b in zip(old[::-1], new[::-1], strict=False)
    )
    # (n,) against (n, 1) gives (n, n), and that is the body's mistake.
    if fits and not (old and len({*new}) == 1 < len(new)):
        return [
            change.start(f"start `{path}` in the shape {new}, to which the body broadcasts it.")
        ]
    return []


def _preallocate(change: Change) -> Candidate:
    stacked = " Or return each item as the output, which `scan` stacks."
    return Candidate(
        f"`{change.before.own_name}` cannot grow. Allocate it at its final size, and write into it."
        + stacked * (change.loop.name == "scan"),
        f"buffer = {ref('jax.numpy.zeros')}(final_shape)  # before the loop\n"
        "buffer = buffer.at[i].set(item)  # in the body",
    )


def _start_with_array(change: Change) -> Candidate:
    """A default stands for every instance, so the call that leaves the field out is given it."""
    before = change.before
    fix = change.start(
        f"start `{before.own_name}` as an array, not None. If the first step is special, run it "
        "before the loop."
    )
    if not all(map(trees.is_zero, _stand_ins(change))):
        return Candidate(fix.summary, fix.code)
    steps = [step for step in before.trail if not step.is_batched and not is_default(step.site)]
    for last in steps[-1:]:
        if len(last.keys) == 1 and isinstance(last.site.callee, type) and fix.code:
            edit = add_argument(last.site, f"{last.keys[0].name}={fix.code}")
            return changed(fix, edits=[edit])
    return fix


def _stand_ins(change: Change) -> Iterator[Site]:
    """What the program uses where it finds this None: the `y` of `y if x is None else x`."""
    for module in {step.site.module for step in (*change.before.trail, *change.after.trail)}:
        for choice in module.walk(forms.If, forms.Conditional):
            match choice.form:
                case forms.Conditional(test, then, otherwise):
                    pass
                case forms.If(test, [then, *_], rest):
                    otherwise = rest[0] if rest else choice
            match test.form:
                case forms.Comparison([tested, none], [operator]) if none.literal is None:
                    taken = otherwise if operator in ("is not", "!=") else then
                    if origin(tested) in (tested, change.before.origin):
                        yield _value_of(taken)


def _value_of(site: Site) -> Site:
    match site.form:
        case forms.Assignment(_, value) | forms.Return(value) if value:
            return value
    return site


def _hand_on(change: Change) -> Candidate:
    path, places = change.before.path, places_of(change.after)
    names = [key.name for key in change.difference.only_left]
    kept: dict[str, str | None] = {
        n: f"{path}[{quoted(str(n), change.before.site)}]" for n in names
    }
    body = Function.of(change.loop.body)
    is_readable = body and not body.rebinds(change.loop.parameter)
    inside = [site for site in places if is_readable and Function.round(site) == body]
    summary = f"return every key of `{path}`, also those that do not change."
    return Candidate(summary, f"{{**{path}, ...}}", trees.add_entries(inside, kept))
