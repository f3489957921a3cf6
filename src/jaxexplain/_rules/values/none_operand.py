"""None stands where an array is needed."""

from __future__ import annotations

import ast

from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.kinds import Kind
from jaxexplain._evidence.site import Site
from jaxexplain._evidence.suspects import Role
from jaxexplain._origins.trail import expressions, trail_of
from jaxexplain._rules.blame import blame
from jaxexplain._rules.finding import Finding, Remedy, rule
from jaxexplain._rules.values._conversion import short_name
from jaxexplain._rules.values._missing_return import missing_return


@rule("none-operand")
def none_operand(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.NONE, roles=(Role.OPERAND,))
    if not suspects:
        return None
    first = suspects[0]
    start = f"`{first.path}` is None where {first.user} needs an array"
    made = expressions(trail_of(first))
    source = made[-1] if made else None
    if source and (forgot := missing_return(source.callee, source)):
        return blame(suspects, f"{start}, because {forgot.account}.", [forgot.remedy])
    if source and (parameter := _parameter_defaulting_to(source)):
        return blame(
            suspects,
            f"{start}: it is the default of `{parameter}`, which the caller left out.",
            [_initialise(parameter), Remedy(f"pass an array for `{parameter}`.")],
        )
    name = short_name(first)
    lookup = getattr(getattr(source and source.node, "func", None), "attr", "") == "get"
    advice = (
        "`.get` gives None for a missing key: check the key, or give it a default."
        if lookup
        else (
            f"give `{name}` an array as its initial value, such as "
            f"`{ref('jax.numpy.zeros')}(shape)`."
        )
    )
    skip = Remedy(
        "if it is optional, skip it. That test is allowed under jit.",
        f"if {name} is not None:\n    ...",
    )
    return blame(suspects, f"{start}.", [Remedy(advice), skip])


def _parameter_defaulting_to(default: Site) -> str | None:
    signature = default.parent.node
    if not isinstance(signature, ast.arguments):
        return None
    pairs = [
        *zip(
            [*signature.posonlyargs, *signature.args][::-1], signature.defaults[::-1], strict=False
        ),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return next((parameter.arg for parameter, value in pairs if value is default.node), None)


def _initialise(parameter: str) -> Remedy:
    return Remedy(
        "replace the None at the top of the function, or skip the term that uses it.",
        f"if {parameter} is None:\n    {parameter} = {ref('jax.numpy.zeros')}(shape)  # "
        "or what it should start as",
    )
