"""Fixes for a value that is traced but is no data: a setting, or arithmetic on constants."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace as changed
from itertools import islice

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace, wrap
from jaxexplain._evidence.calls import BRANCHINGS, Call
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._origins.dependence import Input, Sources
from jaxexplain._rules import static
from jaxexplain._rules.remedies import together
from jaxexplain._rules.risks import FEW_VALUES
from jaxexplain._rules.wording import listing
from jaxexplain._source.bindings import Binding
from jaxexplain._source.imports import called_name
from jaxexplain._source.operands import arguments_of
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type, is_number, is_tracer
from jaxexplain._values.objects import is_a, loaded
from jaxexplain._values.trees import leaves

_BUILTINS = {"numpy.minimum": "min", "numpy.maximum": "max"}


def is_setting(entered: Input) -> bool:
    """Whether it was a Python number, or may be one further out, and can be passed as one."""
    if all(call.package != "jax" or call.name in static.BY_POSITION for call in entered.calls):
        return is_tracer(entered.value) or is_number(entered.value)
    return entered.call.name in BRANCHINGS and is_number(entered.value)


def keep_static(inputs: Sequence[Input]) -> Candidate | None:
    """Make these inputs static in each transformation that they pass through."""
    calls = dict.fromkeys(entered.call for entered in inputs)
    found = [_in_one_call(call, [each for each in inputs if each.call is call]) for call in calls]
    remedies = [*filter(None, found)]
    if len(remedies) != len(found) or len(remedies) == 1:
        return found[0] if len(found) == 1 else None
    summary = f"{remedies[-1].summary} Do the same in each transformation that it passes through."
    return changed(together(remedies), summary=summary, code=remedies[-1].code)


def _in_one_call(call: Call, inputs: list[Input]) -> Candidate | None:
    arguments = list(dict.fromkeys(entered.argument for entered in inputs))
    names = listing([f"`{entered.path}`" for entered in inputs])
    if call.package == "jax" and call.name in BRANCHINGS:
        return Candidate(f"close over {names}: `{call.name}` traces all that is passed through it.")
    # A tracer stands for a Python number further out, which can be hashed.
    if all(
        is_tracer(a.value) or (_is_plain(a.value) and static.is_hashable(a.value))
        for a in arguments
    ):
        return _as_static(call, arguments)
    suspects = [Suspect.at(each.place, Role.LEAF, each.argument, call, True) for each in inputs]
    field, filtered = static.static_field(suspects), static.filtered_transformation(suspects)
    if found := (field if field and field.edits else filtered or field):
        return found
    if all(type(a.value) is list and _is_plain(a.value) and a.site for a in arguments):
        return _converted(call, arguments, "tuple")
    return Candidate(
        f"pass {names} as an argument of its own, listed in `static_argnames`, or close over it "
        f"with `{ref('functools.partial')}`. `{arguments[0].name}` cannot be static as a whole."
    )


def _as_static(call: Call, arguments: list[Value]) -> Candidate | None:
    hashable = [changed(argument, value=None) for argument in arguments]
    if call.package == "jax":
        return static.static_arguments(call, hashable)
    return static.static_in_library(call, hashable)


def _converted(call: Call, arguments: list[Value], builtin: str) -> Candidate | None:
    edits = [wrap(argument.site, builtin) for argument in arguments if argument.site]
    if call.package == "equinox":
        summary = f"pass a Python {builtin}: Equinox traces only arrays."
        return Candidate(summary, edits=edits, check=FEW_VALUES)
    found = _as_static(call, arguments)
    summary = f"pass a Python {builtin}, and {found and found.summary}"
    return found and changed(found, summary=summary, edits=found.edits and [*found.edits, *edits])


def pass_python_number(sources: Sources) -> Candidate | None:
    """For a size that is passed as a scalar array: convert it at the call, where it has a value."""
    if len(sources.inputs) != 1 or not sources.is_complete or sources.operations:
        return None
    call, argument = sources.inputs[0].call, sources.inputs[0].argument
    found = None if is_tracer(argument.value) else array_type(argument.value)
    is_scalar = found and not found.shape and argument.site and call.is_transformed
    return _converted(call, [argument], "int") if is_scalar else None


def on_the_host(sources: Sources) -> Candidate | None:
    """Under `jit` a call of `jax.numpy` gives a tracer, even for constants. NumPy's does not."""
    if not (sources.operations or sources.constants):
        return None
    edits = [wrap(site, ref("numpy.asarray")) for site in sources.constants]
    for call in sources.operations:
        twin = called_name(call).removeprefix("jax.")
        if not (call.called and twin.startswith("numpy.") and callable(loaded(twin))):
            return Candidate(f"compute it under `with {ref('jax.ensure_compile_time_eval')}():`.")
        is_of_numbers = all(is_number(given.value) for given in arguments_of(call))
        edits.append(replace(call.called, (is_of_numbers and _BUILTINS.get(twin)) or ref(twin)))
    return Candidate(
        "compute it with Python or NumPy. While a function is traced, JAX's operations "
        "give tracers even for constants.",
        edits=[] if any(map(_is_in_shared_helper, sources.operations)) else edits,
        check="that these are constants in every call",
    )


def _is_in_shared_helper(site: Site) -> bool:
    """Its other callers may give it tracers."""
    binding = None if site.running_frame else Binding.of(site.scope)
    return binding is not None and len(binding.reads) > 1


def _is_plain(value: object) -> bool:
    found = (place.value for place in islice(leaves(value), 1000))
    return all(is_number(leaf) or is_a(leaf, str) for leaf in found)
