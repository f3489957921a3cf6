"""A transformation decorates a method, so `self` is traced."""

from __future__ import annotations

from dataclasses import replace

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import set_option
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.calls import DIFFERENTIATORS, Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.opaque import is_method_self, opaque_leaves
from jaxexplain._evidence.suspects import Suspect
from jaxexplain._jax.pytree_errors import Complaint
from jaxexplain._rules.blame import blame
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.pytrees._field_split import Split, split_of
from jaxexplain._rules.pytrees._registration import register_all
from jaxexplain._rules.static import static_arguments
from jaxexplain._source.class_bodies import fields_set_in
from jaxexplain._source.definitions import function_definition
from jaxexplain._values.kinds import Kind, describe
from jaxexplain._values.objects import is_instance_of
from jaxexplain._values.records import holds_array


@rule("method-self")
def method_self(evidence: Evidence) -> Finding | None:
    suspects = opaque_leaves(evidence, Kind.INSTANCE)[:1]
    if not suspects or not is_method_self(first := suspects[0]):
        return None
    call, split = first.call, split_of([first.value], first)
    assert call and call.callee
    method, own = f"{split.name}.{call.callee.name}", first.root.name
    decorator = first.user if call.package == "jax" else "A transformation"
    message = (
        f"{decorator} decorates the method `{method}`, so it takes `{own}` for data, and "
        f"`{split.name}` is not a pytree."
    )
    note = None
    if split.assigned and Complaint.ADVISES_STATIC.is_in(evidence.message):
        note = (
            f"JAX suggests static_argnums. That is wrong here: {split.assigned.where} changes "
            f"`{split.assigned.brief}`, and the compiled method would keep its old value."
        )
    is_module = is_instance_of(first.value, "flax.linen.Module", "haiku.Module")
    return blame(
        suspects,
        message,
        [_transform_apply(call)] if is_module else _fixes(first, call, split),
        what=lambda suspect: describe(suspect.value) + ("" if is_module else split.details),
        notes=[note],
    )


def _fixes(suspect: Suspect, call: Call, split: Split) -> list[Candidate | None]:
    if call.package != "jax":
        summary = "make it a function outside the class, which takes the model and the data."
        return [Candidate(summary), register_all([suspect], split)]
    if call.name in DIFFERENTIATORS:
        fix = _option(call, "argnums", "1", "differentiate by the argument after `self`.")
        return [replace(fix, check="that this is the argument to differentiate by")]
    if call.name == "vmap":
        axes = ", ".join(["None", *("0" for a in call.arguments[1:] if a.position is not None)])
        fix = _option(call, "in_axes", f"({axes})", "leave `self` out of the mapping.")
        return [replace(fix, check="that the first axis of each other argument is the batch")]
    definition = function_definition(call.wraps, call.site)
    if definition and any(fields_set_in(definition)):
        summary = (
            "the method assigns to `self`, which compiled code cannot do. Move its arithmetic into "
            "a staticmethod that takes the fields and returns their new values, and assign those."
        )
        return [
            Candidate(summary, f"@staticmethod\n@{ref(f'jax.{call.name}')}\ndef _compute(...): ...")
        ]
    register = register_all([suspect], split)
    static = None if split.assigned else static_arguments(call, [suspect.root])
    static = static and replace(
        static, summary=f"{static.summary} Its fields must not change afterwards."
    )
    return [register, static] if holds_array(suspect.value) else [static, register]


def _option(call: Call, keyword: str, text: str, summary: str) -> Candidate:
    application = application_of(call)
    is_unset = application and not application.option(keyword)
    edits = [set_option(application, keyword, text)] if application and is_unset else []
    return Candidate(summary, f"{keyword}={text}", edits)


def _transform_apply(call: Call) -> Candidate:
    return Candidate(
        "remove the decorator, and transform the module's pure `apply` function instead.",
        f"{ref(f'jax.{call.name}')}(model.apply)",
    )
