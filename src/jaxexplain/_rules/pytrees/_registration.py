"""The registration of one of the user's classes, with its own fields."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import replace

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.class_bodies import indented
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_member, insert_before
from jaxexplain._edits.pytree_methods import methods
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._libraries.pytree_classes import NNX, library_class, library_round
from jaxexplain._libraries.static_fields import list_of
from jaxexplain._rules.pytrees._field_split import Split, quoted_names, split_of
from jaxexplain._rules.risks import REGISTERED, STATIC
from jaxexplain._source.class_bodies import body_of
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.records import contents, declared_fields, holds_array, is_users_class

MAX_CLASSES = 4


def register_all(suspects: Sequence[Suspect], split: Split) -> Candidate:
    """Register the first suspect's class, and the classes that JAX would refuse after it."""
    remedy, others = registration(split, suspects[0]), dict[type, list[object]]()
    inner = [part for name in split.data for part in contents(split.values[name])]
    unfit = [part for part in inner if kind_of(part) is Kind.INSTANCE and holds_array(part)]
    for value in [*unfit, *(suspect.value for suspect in suspects[:200])]:
        if type(value) is not split.cls and is_users_class(type(value)):
            others.setdefault(type(value), []).append(value)
    edits, names = [*remedy.edits], []
    for cls, values in [*others.items()][:MAX_CLASSES] if edits else ():
        more = registration(split_of(values, suspects[0]), suspects[0]).edits
        if more and more[0].site.module == edits[0].site.module:
            edits += more
            names.append(cls.__name__)
    also = f" Do the same for {quoted_names(names)}." if names else ""
    return replace(remedy, summary=remedy.summary + also, edits=edits)


def registration(split: Split, suspect: Suspect) -> Candidate:
    if issubclass(split.cls, enum.Enum) or not split.values:
        fix = _decorated(split, ref("jax.tree_util.register_static"), "as static: it has no data")
        return replace(fix, check=STATIC)
    for method, kind in (("tree_flatten", "node"), ("tree_flatten_with_keys", "with_keys")):
        if split.has(method) and split.has("tree_unflatten"):
            registrar = ref(f"jax.tree_util.register_pytree_{kind}_class")
            return _decorated(split, registrar, f"with the `{method}` that it already has")
    library = library_round(suspect, split.values)
    would_freeze = split.assigned and library != NNX
    if (
        library
        and not would_freeze
        and (edits := library_class(library, split, split.values, split.static))
    ):
        kind = "a" if library.endswith("dataclass") else "a subclass of"
        summary = f"make `{split.name}` {kind} `{ref(library)}`{split.keeping}."
        return Candidate(summary, None, edits, check=REGISTERED)
    return as_dataclass(split) if is_plain_dataclass(split) else with_methods(split)


def is_plain_dataclass(split: Split) -> bool:
    """Whether calling the class with its fields does nothing but store them."""
    fields = declared_fields(split.cls)
    does_more = split.has("__post_init__") or split.has("__pydantic_validator__")
    is_exact = {field.name if field.init else None for field in fields} == {*split.values}
    return is_exact and not (does_more or split.method("__init__"))


def as_dataclass(split: Split) -> Candidate:
    registrar = ref("jax.tree_util.register_dataclass")
    split = replace(split, static=[*dict.fromkeys([*split.marked_static, *split.static])])
    if split.static != split.marked_static:
        data, static = (list_of(names, split.definition) for names in (split.data, split.static))
        parts = [registrar, f"data_fields={data}", f"meta_fields={static}"]
        joined = ", ".join(parts)
        if len(joined) > 86:
            joined = "".join(f"\n    {part}," for part in parts) + "\n"
        registrar = f"{ref('functools.partial')}({joined})"
    return _decorated(split, registrar, f"as a pytree{split.keeping}")


def with_methods(split: Split, code: str | None = None) -> Candidate:
    definition, code = split.definition, code or methods(split.cls, split.data, split.static)
    decorator = f"@{ref('jax.tree_util.register_pytree_node_class')}"
    edits = []
    if definition and body_of(definition)[-1].line > definition.line:
        edits = [insert_before(definition, decorator), add_member(definition, code)]
    summary = f"register `{split.name}` as a pytree{split.keeping}."
    return Candidate(
        summary, f"{decorator}\nclass {split.name}:\n{indented(code)}", edits, check=REGISTERED
    )


def _decorated(split: Split, decorator: str, how: str) -> Candidate:
    edits = [insert_before(split.definition, f"@{decorator}")] if split.definition else []
    summary = f"register `{split.name}` {how}."
    return Candidate(summary, f"@{decorator}\nclass {split.name}: ...", edits, check=REGISTERED)
