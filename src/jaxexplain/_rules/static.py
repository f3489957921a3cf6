"""Fixes that keep a value away from tracing: a static argument, a static field, a filter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import add_argument, quoted, set_option
from jaxexplain._evidence.applications import Application, application_of
from jaxexplain._evidence.calls import CONTROL_FLOW, Call, members_of
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.transformations import wrapped_by
from jaxexplain._libraries import equinox
from jaxexplain._libraries.static_fields import make_static, static_marker
from jaxexplain._rules.effects import Expression, Freezing
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.definitions import function_definition
from jaxexplain._values.arrays import PYTHON_NUMBERS
from jaxexplain._values.kinds import NODE_KINDS, Kind, kind_of
from jaxexplain._values.trees import leaves, type_of

MAX_FROZEN = 8  # of many values alike, as many as the gate looks at
_FEW_VALUES = "that it takes few values, and is never changed in place"
_COMPARE_STATIC_DATA = (*CONTROL_FLOW, "tree.map")
_LIFTED_BY_LINEN = ("flax.linen.remat", "flax.linen.checkpoint", "flax.linen.jit")
_LOOK_ONLY = ("jax.vmap", "builtins.getattr", "builtins.len", "builtins.range", "builtins.print")
BY_POSITION = {
    "jit": "static_argnums",
    "checkpoint": "static_argnums",
    "pmap": "static_broadcasted_argnums",
}


def is_hashable(value: object) -> bool:
    return attempt(hash, value) is not UNKNOWN


def static_arguments(
    call: Call, arguments: Sequence[Value], is_meant: bool = True
) -> Candidate | None:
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
    if call.name == "jit" and is_named and (uses_names or not uses_numbers):
        option, added = "static_argnames", [argument.name for argument in arguments]
    elif call.name == "jit" and is_named and call.callee and None in positions:
        names = call.callee.positional
        added = [names.index(a.name) if a.name in names else None for a in arguments]
    if None in added:
        return None
    text = _extended(application, option, added)
    edits = [set_option(application, option, text)] if application and text else []
    if uses_numbers and uses_names and None not in positions:
        is_meant = False  # given both, jit no longer works out one from the other
    names_shown = " and ".join(f"`{argument.name}`" for argument in arguments)
    again = " It compiles once for each value." if call.name != "checkpoint" else ""
    return Candidate(
        f"make {names_shown} static with `{option}`.{again}",
        f"{option}={text or _extended(None, option, added)}",
        edits,
        is_meant,
        _FEW_VALUES,
        Freezing(call, arguments),
    )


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
        return Candidate(
            f"make {shown} static with `static_argnums`, which counts `self` as 0.", code, edits
        )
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
    has_numbers = any(_has_numbers(root.value) for root in roots)
    return static_arguments(call, roots, is_meant=not has_numbers and _stays_inside(call, roots))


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
        is_meant=suspects[0].role is Role.LEAF
        and call is not None
        and call.name not in _COMPARE_STATIC_DATA,
        check=_FEW_VALUES,
        effect=Freezing(call, suspects[:MAX_FROZEN]) if call else Expression(),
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
        numbers = [each for each in first.call.arguments if type(each.value) in PYTHON_NUMBERS]
        return Candidate(
            f"use `{name}`, which traces a model's arrays and leaves the rest of it alone.",
            edits=edits,
            is_meant=first.call.name == "jit" and _stays_inside(first.call, [first.root]),
            check="that the Python numbers in it take few values: none is traced now",
            effect=Freezing(first.call, [*suspects[:MAX_FROZEN], *numbers]),
        )
    return None


def _stays_inside(call: Call, arguments: Sequence[Value]) -> bool:
    """Whether the function neither returns these nor hands them on, to be refused further in."""
    definition = function_definition(call.wraps, call.site)
    if definition is None or call.outer or wrapped_by(call.wraps):
        return False
    names = {argument.name for argument in arguments}
    parameters = (
        Binding.of(each) for each in definition.walk(forms.Parameter) if each.name in names
    )
    for read in (read for binding in parameters if binding for read in binding.reads):
        holder = read.parent
        while holder.is_a(forms.Display, forms.DictDisplay, forms.Keyword):
            holder = holder.parent
        is_harmless = holder.called == read or holder.calls(*_LOOK_ONLY)
        if holder.is_a(forms.Return, forms.Call, forms.Assignment) and not is_harmless:
            return False
    return True


def _has_no_array(tree: Any) -> bool:
    kinds = ((place.value, kind_of(place.value)) for place in leaves(tree))
    return all(kind is not Kind.ARRAY or type(value) in (bool, int, float) for value, kind in kinds)


def _has_numbers(tree: Any) -> bool:
    return kind_of(tree) in NODE_KINDS and any(type(p.value) is float for p in leaves(tree))
