"""Fixes that keep a value away from tracing: a static argument, a static field, a filter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import add_argument, quoted, set_option
from jaxexplain._evidence.applications import Application, application_of
from jaxexplain._evidence.calls import DIFFERENTIATORS, Call, members_of
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._libraries import equinox
from jaxexplain._libraries.static_fields import make_static, static_marker
from jaxexplain._rules.risks import FEW_VALUES, STATIC, UNCHANGING
from jaxexplain._source import forms
from jaxexplain._values.arrays import PYTHON_NUMBERS
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.trees import leaves, type_of

_LIFTED_BY_LINEN = ("flax.linen.remat", "flax.linen.checkpoint", "flax.linen.jit")
BY_POSITION = {
    "jit": "static_argnums",
    "checkpoint": "static_argnums",
    "pmap": "static_broadcasted_argnums",
}


def is_hashable(value: object) -> bool:
    return attempt(hash, value) is not UNKNOWN


def static_arguments(call: Call, arguments: Sequence[Value]) -> Candidate | None:
    """Make whole arguments of a `jit`, `checkpoint` or `pmap` static, if they can be."""
    if call.package != "jax" or call.name not in BY_POSITION:
        return None
    if not all(is_hashable(argument.value) for argument in arguments):
        return None
    if not call.is_transformed:  # under `check`, whose `jit` is yet to be written
        how = "with `static_argnames`. It compiles once for each value."
        return None if call.frame else Candidate(f"make `{arguments[0].name}` static {how}")
    application = application_of(call)
    positions = [argument.position for argument in arguments]
    is_named = all(argument.name.isidentifier() for argument in arguments)
    uses_numbers = application and application.option("static_argnums")
    uses_names = application and application.option("static_argnames")

    option = BY_POSITION[call.name]
    added: list[Any] = positions
    # Given both options, jit applies the names only to arguments that are passed by keyword.
    if call.name == "jit" and is_named and (not uses_numbers or (uses_names and None in positions)):
        option, added = "static_argnames", [argument.name for argument in arguments]
    elif call.name == "jit" and is_named and call.callee and None in positions:
        names = call.callee.positional
        added = [names.index(a.name) if a.name in names else None for a in arguments]
    if None in added:
        return None
    text = _extended(application, option, added)
    edits = [set_option(application, option, text)] if application and text else []
    names_shown = " and ".join(f"`{argument.name}`" for argument in arguments)
    again = " It compiles once for each value." if call.name != "checkpoint" else ""
    return Candidate(
        f"make {names_shown} static with `{option}`.{again}",
        f"{option}={text or _extended(None, option, added)}",
        edits,
        check=UNCHANGING if call.name == "checkpoint" else _risk_of_static(arguments),
    )


def _risk_of_static(values: Sequence[Value]) -> str:
    """A number or a string cannot change, and reads nothing."""
    is_plain = all(
        each.value is None or type(each.value) in (str, *PYTHON_NUMBERS) for each in values
    )
    return FEW_VALUES if is_plain else STATIC


def static_in_library(call: Call, arguments: Sequence[Value]) -> Candidate:
    """The same for the `jit` of NNX, and for Linen's, which counts the module as argument 0."""
    shown = " and ".join(f"`{argument.name}`" for argument in arguments)
    calls = call.site.module.walk(forms.Call) if call.site else ()
    lifted = [site for site in calls if site.calls(*_LIFTED_BY_LINEN)]
    names = call.callee.function.__code__.co_varnames if call.callee else ()
    if len(lifted) == 1 and all(a.position is not None and a.name in names for a in arguments):
        code = f"static_argnums={tuple(names.index(argument.name) for argument in arguments)}"
        edits = (
            [] if lifted[0].argument(None, "static_argnums") else [add_argument(lifted[0], code)]
        )
        summary = f"make {shown} static with `static_argnums`, which counts `self` as 0."
        return Candidate(summary, code, edits, check=_risk_of_static(arguments))
    application = application_of(call, "flax.nnx.jit")
    text = _extended(application, "static_argnames", [argument.name for argument in arguments])
    is_free = application and not application.option("static_argnums")
    return Candidate(
        f"make {shown} static, with `static_argnames` or `static_argnums`. It compiles once for "
        "each value.",
        text and f"static_argnames={text}",
        [set_option(application, "static_argnames", text)]
        if application and is_free and text
        else [],
        check=_risk_of_static(arguments),
    )


def _extended(application: Application | None, option: str, added: list[Any]) -> str | None:
    """The option's value with more members. None if the present one is not a literal."""
    written = application.option(option) if application else None
    if written and not written.is_a(forms.Literal, forms.Display):
        return None
    present = written.value if written else ()
    if present is UNKNOWN:
        return None
    members = [*members_of(present), *added]
    like = application.site if application else None
    texts = [quoted(m, like) if type(m) is str else str(m) for m in dict.fromkeys(members)]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def whole_arguments_static(suspects: Sequence[Suspect]) -> Candidate | None:
    """For suspects in arguments that hold nothing else: make those arguments static."""
    call, roots = suspects[0].call, list(dict.fromkeys(suspect.root for suspect in suspects))
    has_array = not all(_has_no_array(root.value) for root in roots)
    if call is None or suspects[0].role is not Role.LEAF or has_array:
        return None
    return static_arguments(call, roots)


def static_field(suspects: Sequence[Suspect]) -> Candidate | None:
    """For suspects in fields of a pytree dataclass: make those fields static."""
    fields: dict[type, list[str]] = {}
    for suspect in suspects[:200]:
        inside_out = reversed(suspect.place.lineage())
        held = next(
            (p for p in inside_out if p.parent and static_marker(type_of(p.parent.value))), None
        )
        if not (held and held.parent and _has_no_array(held.value) and is_hashable(held.value)):
            return None
        names = fields.setdefault(type_of(held.parent.value), [])
        if (name := held.keys[-1].name) not in names:
            names.append(name)
    call = suspects[0].call
    near = call.site if call else None
    found = [made for cls, names in fields.items() if (made := make_static(cls, names, near))]
    listed = ", ".join(
        f"`{cls.__name__}.{name}`" for cls, names in fields.items() for name in names
    )
    return Candidate(
        f"declare {listed} static, so that JAX carries it along without tracing it.",
        "\n".join(code for code, _ in found),
        [edit for _, edits in found for edit in edits] if all(edits for _, edits in found) else [],
        check=_risk_of_static(suspects[:200]),
    )


def filtered_transformation(suspects: Sequence[Suspect]) -> Candidate | None:
    """For suspects inside an Equinox model: Equinox's form of the transformation."""
    first = suspects[0]
    if first.call is None or not any(
        equinox.is_module(p.value) for p in first.place.lineage()[:-1]
    ):
        return None
    if found := equinox.filtered_form(first.call):
        name, edits = found
        check = "that all that is to be trained is an array of floats: the rest has no gradient"
        if first.call.name not in DIFFERENTIATORS:
            check = "that whatever is no array takes few values and never changes: it is static now"
        summary = f"use `{name}`, which traces a model's arrays and leaves the rest of it alone."
        return Candidate(summary, edits=edits, check=check)
    return None


def _has_no_array(tree: Any) -> bool:
    kinds = ((place.value, kind_of(place.value)) for place in leaves(tree))
    return all(kind is not Kind.ARRAY or type(value) in (bool, int, float) for value, kind in kinds)
