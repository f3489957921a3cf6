"""None stands where an array is needed."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role
from jaxexplain._rules.blame import blame
from jaxexplain._rules.conversion import short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.values._none_sources import why_none
from jaxexplain._source import forms
from jaxexplain._source.bindings import Field, binding_of
from jaxexplain._source.definitions import default_of, function_definition
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import Kind
from jaxexplain._values.objects import attribute


@rule("none-operand", is_symptom=True)
def none_operand(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.NONE, roles=(Role.OPERAND,))
    if not suspects:
        return None
    first, zeros = suspects[0], f"{ref('jax.numpy.zeros')}(shape)"
    start = f"`{first.path}` is None where {first.user} needs an array"
    if why := why_none(evidence, first):
        return blame(suspects, f"{start}, because {why[0]}.", [why[1]])
    if first.origin and (name := _parameter_defaulting_to(first.origin)):
        message = f"{start}: it is the default of `{name}`, and the caller gave no other value."
        initialise = Candidate(
            "replace the None at the top of the function, or skip the term that uses it.",
            f"if {name} is None:\n    {name} = {zeros}  # or what it should start as",
        )
        return blame(suspects, message, [initialise, Candidate(f"pass an array for `{name}`.")])
    if setter := next(filter(None, map(_method_that_sets, first.expressions)), None):
        summary = f"call `{setter.name}` ({setter.where}) first: that is what sets it."
        return blame(suspects, f"{start}.", [Candidate(summary)])
    name = short_name(first)
    initialise = Candidate(f"give `{name}` an array as its initial value, such as `{zeros}`.")
    test = f"if {name} is not None:\n    ..."
    skip = Candidate("if it is optional, skip it. That test is allowed under jit.", test)
    return blame(suspects, f"{start}.", [initialise, skip])


def _method_that_sets(field: Site) -> Site | None:
    """For a field that starts as None: the one other method of its object that gives it a value."""
    form = field.form
    if not isinstance(form, forms.Attribute):
        return None
    methods = {
        method
        for store in Field(field, form.name).stores
        if (method := store.function) and method.name and not method.name.startswith("__")
        if function_definition(attribute(form.owner.value, method.name)) == method
    }
    return methods.pop() if len(methods) == 1 and field.function not in methods else None


def _parameter_defaulting_to(source: Site) -> str | None:
    """`source` is the default itself or, where the caller is out of sight, the parameter."""
    function = source.enclosing(forms.Function)
    for parameter in function.walk(forms.Parameter) if function else ():
        default = default_of(parameter)
        is_source = default == source or binding_of(source) == parameter
        if default and default.literal is None and is_source:
            return parameter.name
    return None
