"""Fixes that give two trees one structure."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, append, quoted, replace, wrap
from jaxexplain._edits.tree_literals import as_tuple, more_entries
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._evidence.field_uses import concrete_use, is_changed_in_place
from jaxexplain._evidence.mismatches import Mismatch, Side
from jaxexplain._libraries import equinox
from jaxexplain._libraries.optax import states
from jaxexplain._rules.pytrees._field_split import quoted_names, to_data
from jaxexplain._rules.risks import NO_UPDATE
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_number
from jaxexplain._values.differences import Difference, How, differences
from jaxexplain._values.objects import is_instance_of
from jaxexplain._values.records import is_users_class
from jaxexplain._values.static_fields import differing_fields, static_fields
from jaxexplain._values.trees import children, descend, is_node, type_of

MAX_EDITS = 6
_MAP = ref("jax.tree.map")


def structure_fixes(mismatch: Mismatch) -> list[Candidate | None]:
    first = mismatch.found[0]
    if first.how is How.STATIC:
        return _same_static_data(mismatch, first)
    found = _one_level_down(mismatch) or (_same_class(mismatch) if first.how is How.TYPE else None)
    return [found or _for_an_optimiser(mismatch) or _same_parts(mismatch)]


def _one_level_down(mismatch: Mismatch) -> Candidate | None:
    """One tree is a child of the other: `variables["params"]`, or the `(loss, grads)` pair."""
    for outer, inner in () if mismatch.found[0].place.parent else mismatch.either_way:
        nodes = [(key, child) for key, child in children(outer.value, 8) if children(child, 1)]
        fitting = [key for key, child in nodes if not any(differences(child, inner.value))]
        if len(fitting) != 1:
            continue
        key, site = fitting[0], None if outer.keys else outer.site
        if states.is_state(outer):
            return Candidate(
                f"give the optimiser's `init` only the `{key}` of the tree that it gets now: that "
                f"part has the structure of `{inner.path}`."
            )
        step = f"[{quoted(key.name, site)}]" if str(key).startswith("['") else str(key)
        # The trees that a library returns would still have the other structure.
        is_local = mismatch.call.package == "jax" and outer is mismatch.right
        if site and outer.origin and outer.origin.scope != site.scope:
            return Candidate(
                f"`{outer.path}{key}` has the structure of `{inner.path}`. Hand over that part "
                f"alone ({outer.origin.where}), or give `{inner.path}` the same outer level."
            )
        summary = f"use `{outer.path}{key}`, which has the structure of `{inner.path}`."
        return Candidate(summary, edits=[append(site, step)] if site and is_local else [])
    return None


def _same_static_data(mismatch: Mismatch, difference: Difference) -> list[Candidate | None]:
    node = PytreeClass(type_of(difference.left), mismatch.call.site)
    names = differing_fields(difference.left, difference.right)
    values = [static_fields(difference.left)[name] for name in names]
    what = quoted_names(names) or "static data"
    same = f"give both the same {what}: it is part of the structure."
    if names and all(map(is_number, values)) and not concrete_use(names, node.near):
        return [to_data(node, names), Candidate(same)]
    if any(map(callable, values)):
        same += " A function equals only itself, so create it once."
    return [Candidate(same)]


def _same_class(mismatch: Mismatch) -> Candidate | None:
    left, right = mismatch.sides(mismatch.found[0])
    wanted = type_of(left.value)
    if left.value is None or right.value is None:
        return _for_none(mismatch, right if left.value is None else left)
    if {wanted, type(right.value)} == {list, tuple}:
        code = f"{wanted.__name__}({right.path})"
        return Candidate(f"make it a {wanted.__name__}.", code, _at_each(mismatch, _as_sequence))
    for frozen, plain in ((right, left), (left, right)):
        if is_instance_of(frozen.value, "flax.core.FrozenDict") and type(plain.value) is dict:
            unfreeze, made = ref("flax.core.unfreeze"), frozen.origin
            edits = [wrap(made, unfreeze)] if made and mismatch.call.package == "jax" else []
            return Candidate("use plain dicts on both sides.", f"{unfreeze}({frozen.path})", edits)
    fields = {key.name for key, _ in children(left.value)}
    if fields and type(right.value) is dict and {*right.value} == fields:
        made, name = right.origin, wanted.__name__
        is_whole = len(mismatch.found) == 1 and not static_fields(left.value)
        can_edit = is_whole and made and made.namespace.get(name) is wanted
        edits = [replace(made, f"{name}(**{made.text})")] if made and can_edit else []
        return Candidate(f"make it a `{name}`.", f"{name}(**{right.path})", edits)
    return None


def _for_none(mismatch: Mismatch, full: Side) -> Candidate:
    call = mismatch.call
    if not any(map(equinox.is_module, full.holders)):
        return Candidate(
            "None is an empty subtree, not a leaf. Put an array there, or give the tree with the "
            "Nones first and handle them in the function.",
            f"{_MAP}(f, with_nones, other, is_leaf=lambda x: x is None)",
        )
    if call.site and call.site.called and call.site.calls("optax.apply_updates"):
        function = ref("equinox.apply_updates")
        summary = f"use `{function}`, which skips the leaves that have no update."
        return Candidate(summary, edits=[replace(call.site.called, function)], check=NO_UPDATE)
    what = "what the optimiser's `init` gets" if states.is_state(full) else f"`{full.name}`"
    if full.type and full.type.has(np.inexact):
        return Candidate(f"filter {what} in the same way as the other tree, which lacks this leaf.")
    inexact = ref("equinox.is_inexact_array")
    return Candidate(f"filter {what} with `{inexact}`, which keeps only what has a gradient.")


def _for_an_optimiser(mismatch: Mismatch) -> Candidate | None:
    for side, other in mismatch.either_way:
        if states.is_mask(side, mismatch):
            return Candidate(
                f"build `{side.path}` from the parameters as they are now. `param_labels` and "
                "`mask` may also be functions of the parameters.",
                f"{_MAP}(lambda leaf: ..., {other.path})",
            )
        if states.is_state(side) and mismatch.found[0].how is How.TYPE:
            return Candidate(
                f"check what `{other.path}` is: it has to be the gradient of the tree that the "
                "optimiser's `init` was given."
            )
        if states.is_state(side):
            return Candidate(
                "call the optimiser's `init` on the same tree that you differentiate, and again "
                "whenever that gains or loses entries."
            )
    return None


def _same_parts(mismatch: Mismatch) -> Candidate | None:
    first, (left, right) = mismatch.found[0], mismatch.sides(mismatch.found[0])
    if mismatch.left.name == "example_arguments":
        return Candidate("pass arguments like those that it was lowered with, or lower it again.")
    if mismatch.of_tangents and first.only_left and not first.only_right:
        return Candidate(
            "give a zero tangent for each entry that does not move.",
            f"{_MAP}({ref('jax.numpy.zeros_like')}, {mismatch.left.path})",
            _at_each(mismatch, _with_zeros),
            check="that those entries are meant not to move",
        )
    cls = type_of(left.value)
    if not is_node(right.value) and mismatch.call.name == "tree.map" and is_users_class(cls):
        return Candidate(
            f"if the function takes a whole `{cls.__name__}`, stop the map there.",
            f"is_leaf=lambda x: isinstance(x, {cls.__name__})",
        )
    if not is_node(right.value):
        return Candidate(
            f"give `{right.path}` a value for each leaf. Only the first tree may stop short of "
            "the others.",
            f"{_MAP}(lambda _: value, {left.path})",
        )
    return None


def _at_each(
    mismatch: Mismatch, edit: Callable[[Site, Side, Difference], Edit | None]
) -> list[Edit]:
    """One edit where each differing part of the right tree was made, or none at all."""
    edits: list[Edit] = []
    for difference in mismatch.found[:MAX_EDITS]:
        left, right = mismatch.sides(difference)
        if right.origin and not is_changed_in_place(right):
            edits += filter(None, [edit(right.origin, left, difference)])
    return edits if len(edits) == len(mismatch.found) else []


def _as_sequence(site: Site, left: Side, difference: Difference) -> Edit | None:
    pair = left.value, difference.right
    if {*map(type, pair)} != {list, tuple} or len(pair[0]) != len(pair[1]):
        return None
    return as_tuple(site) if type(left.value) is tuple else wrap(site, "list")


def _with_zeros(site: Site, primal: Side, difference: Difference) -> Edit | None:
    is_in_reach = primal.site and primal.site.path and primal.site.scope == site.scope
    zeros: dict[object, str] = {}
    for key in difference.only_left:
        if type(descend(primal.value, [key])) is float:
            zeros[key.name] = "0.0"
        elif is_in_reach:
            zeros[key.name] = f"{_MAP}({ref('jax.numpy.zeros_like')}, {primal.path}{key})"
    is_all = zeros and len(zeros) == len(difference.only_left) and not difference.only_right
    return more_entries(site, zeros) if is_all else None
