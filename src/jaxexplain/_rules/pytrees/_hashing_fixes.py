"""Fixes for each kind of value that cannot be hashed."""

from __future__ import annotations

from itertools import islice

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.class_bodies import with_option
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_member, append, atom, insert_before, replace, wrap
from jaxexplain._edits.pytree_methods import packed
from jaxexplain._edits.tree_literals import as_tuple, no_longer_static
from jaxexplain._evidence.classes.pytree_class import DATACLASS, PytreeClass
from jaxexplain._evidence.field_uses import assignment_to, is_changed_in_place, is_needed_concretely
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._evidence.unhashables import Unhashable
from jaxexplain._guard import UNKNOWN
from jaxexplain._rules.pytrees._field_split import split_of
from jaxexplain._rules.pytrees._registration import registration
from jaxexplain._rules.risks import FEW_VALUES
from jaxexplain._rules.static import is_hashable
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.class_bodies import bases_of, body_of, calls_of, decorator
from jaxexplain._source.definitions import function_definition, member
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_tracer
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.objects import is_subclass_of, loaded
from jaxexplain._values.records import fields_of, is_users_class, parts_of
from jaxexplain._values.registry import is_node_class
from jaxexplain._values.trees import leaves

_RECORDS = (DATACLASS, "attrs.define", "attrs.mutable", "attr.s", "attr.dataclass")


def make_hashable(found: Unhashable) -> Candidate:
    suspect, cls = found.suspect, found.cls
    function = function_definition(suspect.call.wraps, suspect.near) if suspect.call else None
    use, made = next(iter(suspect.expressions), None), suspect.origin
    if found.has_arrays:
        return _with_arrays(found, function, use)
    # A display is best changed where it is written, unless other code has it too.
    site = use
    if made and made.is_a(forms.Display, forms.Comprehension) and not is_changed_in_place(suspect):
        site = use if made.parent.is_a(forms.Assignment) else made
    items = [item for _, item in parts_of(suspect.value) if not is_hashable(item)]
    if cls is list and items:
        is_table = all(type(row) is list and all(map(is_hashable, row)) for row in items)
        is_table &= len(items) == len(suspect.value)
        edits = [replace(site, f"tuple(map(tuple, {site.text}))")] if site and is_table else []
        return Candidate("make it a tuple, and what it holds hashable too.", edits=edits)
    if cls in (list, set):
        name = "tuple" if cls is list else "frozenset"
        edits = [as_tuple(site) if cls is list else wrap(site, name)] if site else []
        return Candidate(f"make it a {name}.", f"{name}({suspect.path})", edits)
    if cls is dict:
        return _for_a_dict(suspect, function, None if items else site)
    node = PytreeClass(cls, suspect.near or use)
    return _hashed_by_fields(node, [*fields_of(suspect.value)], not items) or Candidate(
        "use a hashable value in its place: a frozen dataclass, a NamedTuple or a tuple."
    )


def _with_arrays(found: Unhashable, function: Site | None, site: Site | None) -> Candidate:
    suspect, root, cls = found.suspect, found.suspect.root, found.cls
    is_needed = function and is_needed_concretely(Binding(function, root.name))
    if is_needed and is_tracer(suspect.value):
        return Candidate("it is traced by an outer transformation: make it static there as well.")
    if is_needed and cls is np.ndarray and suspect.value is UNKNOWN:
        return Candidate(
            "pass a Python number or a tuple.", "int(scalar), or tuple(array.tolist())"
        )
    if suspect.type and (is_needed or suspect.keys) and len(suspect.type.shape) < 2:
        if not suspect.type.shape:
            edits = [append(site, ".item()")] if site else []
            summary = "pass a Python number."
            return Candidate(summary, f"{suspect.path}.item()", edits, check=FEW_VALUES)
        edits = [replace(site, f"tuple({atom(site)}.tolist())")] if site and is_needed else []
        summary = "keep it as a tuple, or pass the array as a separate argument that is not static."
        check = "that it takes few values, and that the function can use a tuple for it"
        return Candidate(summary, f"tuple({suspect.path}.tolist())", edits, check=check)
    summary = f"remove `{root.name}` from the static arguments, so that its arrays are traced."
    edits = no_longer_static(suspect.call, root) if suspect.call else []
    if not suspect.keys and is_users_class(cls) and not is_node_class(cls):
        if suspect.value is UNKNOWN:
            return Candidate(f"register `{cls.__name__}` as a pytree, and {summary}")
        register = registration(split_of([suspect.value], suspect), suspect)
        both = [*register.edits, *edits] if register.edits and edits else []
        return Candidate(
            f"{register.summary[:-1]}, and {summary}", register.code, both, check=register.check
        )
    kinds = {kind_of(leaf.value) for leaf in islice(leaves(root.value), 1000)}
    is_data = kinds == {Kind.ARRAY} or (cls is np.ndarray and not suspect.keys)
    check = "that the function needs none of it as a Python value"
    return Candidate(summary, edits=edits if is_data and not is_needed else [], check=check)


def _for_a_dict(suspect: Suspect, function: Site | None, site: Site | None) -> Candidate:
    if loaded("flax.core.FrozenDict") is not UNKNOWN:
        frozen = ref("flax.core.FrozenDict")
        edits = [wrap(site, frozen)] if site else []
        return Candidate("make it a `FrozenDict`.", f"{frozen}({suspect.path})", edits)
    edits = []
    if site and function and not suspect.keys and calls_of(function) == [suspect.near]:
        restore = insert_before(body_of(function)[0], f"{suspect.name} = dict({suspect.name})")
        edits = [restore, replace(site, f"tuple({atom(site)}.items())")]
    summary = "pass its items as a tuple, or use a frozen dataclass or a NamedTuple in its place."
    return Candidate(summary, f"tuple({suspect.path}.items())", edits)


def _hashed_by_fields(node: PytreeClass, fields: list[str], are_hashable: bool) -> Candidate | None:
    name, definition = node.name, node.definition
    fields = fields or [*dict.fromkeys([*node.stores.values(), *node.assignments])]
    if definition is None:
        return None
    is_fixed = not assignment_to(fields, definition)
    if record := decorator(definition, *_RECORDS):
        edits = [with_option(record, "frozen")] * (is_fixed and not node.assignments)
        return Candidate(
            f"make `{name}` frozen, so that it hashes by its fields.", "frozen=True", edits
        )
    if is_subclass_of(node.cls, "pydantic.BaseModel"):
        last = bases_of(definition)[-1]
        is_free = is_fixed and are_hashable and not member(definition, "model_config")
        return Candidate(
            f"make `{name}` a frozen model, which hashes by its fields.",
            f"class {name}({last.text}, frozen=True): ...",
            [replace(last, f"{last.text}, frozen=True")] * is_free,
        )
    if member(definition, "__eq__"):
        method = f"def __hash__(self):\n    return hash({packed(tuple(fields))})"
        summary = f"give `{name}` a `__hash__`: defining `__eq__` takes away the inherited one."
        return Candidate(
            summary, method, [add_member(definition, method)] * (is_fixed and are_hashable)
        )
    return None
