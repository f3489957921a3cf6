"""A class's base is a pytree, but the class itself is not."""

from __future__ import annotations

import collections
import functools
from dataclasses import replace
from itertools import islice
from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import wrap
from jaxexplain._edits.pytree_methods import container_methods
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.opaque import is_behind_error, opaque_leaves
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._libraries.pytree_classes import CHEX, STRUCT, decorated_like
from jaxexplain._rules.blame import blame, static_advice_note
from jaxexplain._rules.conversion import converted
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.pytrees._field_split import Split, split_of
from jaxexplain._rules.pytrees._registration import (
    as_dataclass,
    is_plain_dataclass,
    registration,
    with_methods,
)
from jaxexplain._rules.risks import REGISTERED
from jaxexplain._source import forms
from jaxexplain._values.kinds import Kind, describe, kind_of, pytree_base
from jaxexplain._values.objects import attribute
from jaxexplain._values.records import is_users_class, parts_of
from jaxexplain._values.registry import dataclass_fields
from jaxexplain._values.trees import leaves

_CONTAINERS = (collections.OrderedDict, collections.defaultdict, dict, list, tuple)


@rule("unregistered-subclass")
def unregistered_subclass(evidence: Evidence) -> Finding | None:
    suspects = opaque_leaves(evidence, Kind.SUBCLASS)
    base = pytree_base(type(suspects[0].value)) if suspects else None
    if base is None or suspects[0].role in (Role.OPERAND, Role.ELEMENT):
        return None
    first, cls = suspects[0], type(suspects[0].value)
    alike = [suspect for suspect in suspects if type(suspect.value) is cls]
    split = split_of([suspect.value for suspect in alike], first)
    message = (
        f"`{base.__name__}` is a pytree, but its subclass `{cls.__name__}` does not inherit that, "
        f"so {first.user} takes it for one leaf."
    )
    builtin = "dict" if issubclass(base, dict) else base.__name__
    plain = f"pass a plain {builtin}, if the code needs nothing that `{cls.__name__}` adds."
    code, convert = f"{builtin}({first.path})", functools.partial(wrap, function=builtin)
    if base not in _CONTAINERS:
        fixes = [_like_its_base(first, PytreeClass(base, split.near), split)]
    elif is_users_class(cls):
        fixes = [_as_container(first.value, base, split), Candidate(plain, code)]
    else:
        check = f"that the function uses no method or attribute that only `{cls.__name__}` has"
        fixes = [converted(alike, plain, code, convert, check=check)]

    def what(suspect: Suspect) -> str:
        is_record = suspect is first and base not in _CONTAINERS
        return describe(suspect.value) + (split.details if is_record else "")

    notes = [split.reason, static_advice_note(evidence, first)]
    is_root = is_behind_error(evidence, first)
    return blame(suspects, message, fixes, what=what, notes=notes, root_cause=is_root)


def _like_its_base(suspect: Suspect, base: PytreeClass, split: Split) -> Candidate:
    known = [*base.carried[0], *base.carried[1]]
    added = [name for name in split.static if name not in (*known, *split.marked_static)]
    static = [n for n in split.values if n in (*base.carried[1], *split.marked_static, *added)]
    split = replace(split, static=static)
    if base.library in (STRUCT, CHEX):
        text, edits = decorated_like(base, split, added)
        summary = f"decorate `{split.name}` with `{ref(str(base.library))}`, as `{base.name}` is."
        return Candidate(
            summary, f"@{text}\nclass {split.name}({base.name}): ...", edits, check=REGISTERED
        )
    if dataclass_fields(base.cls) and is_plain_dataclass(split):
        return as_dataclass(split)

    # Inherited methods will do, unless they would drop a field or make an instance of the base.
    own, unflatten = vars(split.cls), split.method("tree_unflatten")
    overrides = "tree_flatten" in own or "tree_flatten_with_keys" in own
    is_read = base.flatten and base.flatten.is_plain
    adds_fields = "__init__" in own or (is_read and {*split.values} - {*known})
    makes_base = unflatten and any(call.callee is base.cls for call in unflatten.walk(forms.Call))
    if split.has("tree_unflatten") and (overrides or not (adds_fields or makes_base)):
        return registration(split, suspect)
    return with_methods(split)


def _as_container(value: Any, base: type, split: Split) -> Candidate:
    items = [item for _, item in parts_of(value)]
    is_namespace = attribute(value, "__dict__") is value
    held = {*map(id, items)} if issubclass(base, dict) else set()
    data, static = (
        [n for n in names if id(split.values[n]) not in held]
        for names in (split.data, split.static)
    )
    static += ["default_factory"] * (base is collections.defaultdict)
    code = container_methods(split, base, data, static, is_namespace)
    remedy = with_methods(replace(split, static=static), code)
    inside = (leaf.value for item in items[:200] for leaf in islice(leaves(item), 200))
    is_data = all(kind_of(leaf) is Kind.ARRAY or type(leaf) is split.cls for leaf in inside)
    return remedy if is_data else replace(remedy, edits=[])
