"""An instance of a class that is not a pytree is passed as data."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Set
from dataclasses import replace as changed
from types import SimpleNamespace

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.class_bodies import define_above
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import quoted, replace
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.opaque import is_behind_error, is_method_self, opaque_leaves
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._libraries.flax import linen
from jaxexplain._rules.blame import blame, refusal, static_advice_note
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.pytrees._field_split import Split, split_of
from jaxexplain._rules.pytrees._registration import register_all
from jaxexplain._rules.static import static_field, whole_arguments_static
from jaxexplain._source import forms
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import Kind, describe
from jaxexplain._values.objects import is_a, is_instance_of
from jaxexplain._values.records import holds_array, is_frozen, is_users_class

_GENERATORS = ("numpy.random.Generator", "numpy.random.RandomState")


@rule("unregistered-class")
def unregistered_class(evidence: Evidence) -> Finding | None:
    suspects = opaque_leaves(evidence, Kind.INSTANCE)
    if not suspects or is_method_self(suspects[0]):
        return None if suspects else _sentinel(evidence)
    first, cls = suspects[0], type(suspects[0].value)
    alike = [suspect for suspect in suspects if type(suspect.value) is cls]
    split = split_of([suspect.value for suspect in alike], first)
    # A linen module's own fields are Flax's, and it is never to be registered.
    is_ours = (is_users_class(cls) and not linen.is_module(first.value)) or cls is SimpleNamespace

    def what(suspect: Suspect) -> str:
        return describe(suspect.value) + (split.details if suspect is first and is_ours else "")

    if first.role in (Role.OPERAND, Role.ELEMENT):
        if not first.proven:
            return None
        message = (
            f"`{cls.__name__}` is neither an array nor a pytree, and {first.user} needs arrays."
        )
        found = blame(suspects, message, _take_its_arrays(first, split), what=what)
        return changed(found, is_symptom=not found.fixes)

    message = f"`{cls.__name__}` is not a pytree, so {first.user} cannot look inside it."
    static = _as_constant(alike, split, is_ours)
    fixes: list[Candidate | None]
    if cls is SimpleNamespace:
        fixes = [_namedtuple(split)]
    elif not is_ours:
        fixes = [static, _keep_outside(first)]
    else:
        register = register_all(suspects, split)
        is_constant = static and (is_a(first.value, enum.Enum) or is_frozen(cls))
        fixes = [static, register] if is_constant else [register, static]
    if is_a(first.value, enum.Enum):
        message = f"`{cls.__name__}` is an enum, and {first.user} cannot trace its members."
    notes = [
        split.reason if fixes[0] is not static else None,
        None if static and not first.place.parent else static_advice_note(evidence, first),
    ]
    is_root = is_behind_error(evidence, first)
    return blame(suspects, message, fixes, what=what, notes=notes, root_cause=is_root)


def _sentinel(evidence: Evidence) -> Finding | None:
    """A bare `object()` that the user wrote. JAX makes those too, to stand for leaves."""
    bare = (s for s in evidence.rejected(Kind.INSTANCE) if type(s.value) is object)
    suspects = [s for s in bare if s.origin and s.origin.calls("builtins.object")]
    if not suspects:
        return None
    fixes = [
        Candidate("use None for a value that is not there: JAX takes it for an empty tree."),
        Candidate(
            "if it is filled in under JAX, start with an array of the shape that it will have."
        ),
    ]
    return blame(suspects, refusal(suspects[0], "a bare `object()`"), fixes)


def _as_constant(suspects: list[Suspect], split: Split, is_ours: bool) -> Candidate | None:
    """Keep it whole and out of tracing, if it has no arrays and does not change."""
    if holds_array(suspects[0].value) or (is_ours and split.assigned):
        return None
    if is_instance_of(suspects[0].value, *_GENERATORS):
        return None  # its draws would be frozen into the compiled function
    return whole_arguments_static(suspects) or static_field(suspects)


def _take_its_arrays(suspect: Suspect, split: Split) -> list[Candidate | None]:
    names = [name for name, value in split.values.items() if is_array(value)] or split.data
    names = [name for name in names if not name.startswith("_")]
    if suspect.role is Role.OPERAND and (not names or callable(suspect.value)):
        return []
    field, written = (names or ["field"])[0], suspect.root.written
    if suspect.role is Role.OPERAND:
        return [Candidate("pass the field that holds the numbers.", f"{suspect.path}.{field}")]
    stack = ref("jax.numpy.stack")
    return [
        Candidate("make one array for each field.", f"{stack}([x.{field} for x in {written}])"),
        Candidate(
            f"register `{split.name}` (`{ref('jax.tree_util.register_dataclass')}` or "
            "`register_pytree_node`), and stack the instances leaf by leaf.",
            f"{ref('jax.tree.map')}(lambda *xs: {stack}(xs), *{written})",
        ),
    ]


def _keep_outside(suspect: Suspect) -> Candidate:
    value = suspect.value
    if is_instance_of(value, *_GENERATORS):
        return Candidate(f"pass a key from `{ref('jax.random.key')}`, and draw with `jax.random`.")
    if is_a(value, Mapping):
        return Candidate("convert it to a plain dict.", f"dict({suspect.path})")
    if is_a(value, Set) or is_instance_of(value, "collections.deque"):
        how = "sorted" if is_a(value, Set) else "list"
        return Candidate("convert it to a list or an array.", f"{how}({suspect.path})")
    return Candidate(
        "pass the arrays that it holds, in a dict or a NamedTuple, and close over the rest. Or "
        f"describe it to JAX with `{ref('jax.tree_util.register_pytree_node')}`."
    )


def _namedtuple(split: Split) -> Candidate:
    """A namespace cannot be registered for one use, so give its fields a class of their own."""
    if split.static or split.assigned:
        registrar = ref("jax.tree_util.register_dataclass")
        return Candidate(f"use a dataclass with `{registrar}` in its place{split.keeping}.")
    site, fields = split.near, quoted(" ".join(split.values), split.near)
    code = f"Record = {ref('collections.namedtuple')}({quoted('Record', site)}, {fields})"
    calls = site.module.walk(forms.Call) if site and "Record" not in site.namespace else ()
    makers = [
        call.called
        for call in calls
        if call.called and call.calls("types.SimpleNamespace")
        if {*getattr(call.form, "keywords", ())} == {*split.values}
    ]
    edits = [replace(maker, "Record") for maker in makers]
    edits += [define_above(maker, code) for maker in sorted(makers, key=lambda m: m.line)[:1]]
    summary = "use a namedtuple, which is a pytree with the same attributes."
    check = "that all its fields may be traced, and that nothing assigns to one"
    return Candidate(summary, code, edits, check=check)
