"""Fixes that let JAX rebuild an instance without the work that its constructor does."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.class_bodies import as_factory
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_member, insert_after, insert_before, remove
from jaxexplain._edits.pytree_methods import bypass, methods, rewritten_unflatten
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._rules.pytrees._field_split import quoted_names
from jaxexplain._source.class_bodies import decorator
from jaxexplain._source.definitions import member
from jaxexplain._values.records import declared_fields
from jaxexplain._values.registry import dataclass_fields, registration

TYPE_CHECKERS = {"jaxtyping": "jaxtyped", "beartype": "beartype", "typeguard": "typechecked"}


def constructor_fixes(node: PytreeClass, method: str, is_type_check: bool) -> list[Candidate]:
    name, definition = node.name, node.definition
    if registration(node.cls) is None:  # a namedtuple
        code = (
            f"{ref('jax.tree_util.register_pytree_node')}(\n"
            f"    {name}, lambda node: (tuple(node), None), "
            f"lambda _, fields: {name}._make(fields)\n)"
        )
        edits = [insert_after(definition, code, blank_lines=2)] if definition else []
        return [
            Candidate(
                "have JAX rebuild it with `_make`, which does not run `__new__`.", code, edits
            )
        ]
    if not node.library:
        return [_skip_constructor(node)]
    # A library owns the unflatten, so the work has to leave the constructor.
    if not is_type_check:
        written = member(definition, method) if definition else None
        summary = f"move `{method}` into a classmethod, and make instances with `{name}.create`."
        return [
            Candidate(
                summary,
                edits=as_factory(written) if written else [],
                check="that all who make an instance now call `create`: the class itself no "
                "longer does that work",
            )
        ]
    checker = decorator(definition, *map(".".join, TYPE_CHECKERS.items()))
    what = f"`@{(checker.called or checker).brief}`" if checker else "the type checker"
    summary = f"remove {what} from the class, and check the functions that take it instead."
    other = "keep the checks, and make it an `equinox.Module`, which is rebuilt without `__init__`."
    check = "that nothing relies on the class to refuse a wrong field"
    return [
        Candidate(summary, edits=[remove(checker)] if checker else [], check=check),
        Candidate(other),
    ]


def _skip_constructor(node: PytreeClass) -> Candidate:
    summary = "rebuild it with `object.__new__`, so that `__init__` runs only when you call it."
    definition, (data, static), edits = node.definition, node.carried, []
    if dataclass_fields(node.cls):
        code = methods(node.cls, data, static)
        if definition and len(node.registrations) == 1:
            registrar = f"@{ref('jax.tree_util.register_pytree_node_class')}"
            edits = [insert_before(definition, registrar), remove(node.registrations[0])]
            edits.append(add_member(definition, code))
    elif node.flatten and node.flatten.is_plain:
        code = bypass(node.cls, node.flatten.packing)
        edits = rewritten_unflatten(node, node.flatten.packing, constructs=False)
    else:
        return Candidate(
            summary, "new = object.__new__(cls)\nnew.field = ...  # each one\nreturn new"
        )
    fields = dict.fromkeys([*node.assignments, *(f.name for f in declared_fields(node.cls))])
    if derived := [name for name in fields if name not in (*data, *static)]:
        more = f"Compute {quoted_names(derived)} in a property, or carry it through flatten too."
        return Candidate(f"{summary} {more}", code)
    are_stored = {*data, *static} <= {*fields, *node.stores.values()}

    return Candidate(summary, code, edits if are_stored else [])
