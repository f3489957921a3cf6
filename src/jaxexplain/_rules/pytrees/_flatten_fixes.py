"""The repair for each way in which a flatten and its unflatten can be wrong."""

from __future__ import annotations

from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, insert_after, insert_before, replace
from jaxexplain._edits.pytree_methods import repacked, rewritten_flatten, rewritten_unflatten
from jaxexplain._evidence.classes.contract import Breach, Fault
from jaxexplain._evidence.classes.flattening import names_in
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._rules.pytrees._field_split import quoted_names
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.class_bodies import body_of, decorator, parameters_of, written_as
from jaxexplain._source.site import Site
from jaxexplain._values.records import holds_array


def repair(node: PytreeClass, breach: Breach, values: dict[str, Any]) -> Candidate:
    """`values` are the fields of an instance, if there is one."""
    flatten, unflatten = node.flatten, node.unflatten
    match breach.fault:
        case Fault.SIGNATURE if unflatten:
            return _signature(unflatten)
        case Fault.NO_RETURN if unflatten:
            check = "that what it now returns is the finished instance"
            return Candidate("return the instance.", edits=_return(unflatten), check=check)
        case Fault.PARAMETER_ORDER if unflatten:
            edits = _swapped(parameters_of(unflatten)[-2:])
            return Candidate("swap its parameters, to `(aux_data, children)`.", edits=edits)
        case Fault.PAIR_ORDER if flatten:
            edits = _swapped(written_as(flatten.returned).items or [])
            return Candidate("swap them, to `(children, aux_data)`.", edits=edits)
        case Fault.BARE_CHILD if flatten:
            edits = rewritten_flatten(flatten, flatten.packing[:1], flatten.packing[1])
            return Candidate("return a one-element tuple.", edits=edits)
        case Fault.DICT_CHILDREN:
            return Candidate(
                "return the dict's values, in a tuple.", edits=repacked(node, *node.carried)
            )
        case Fault.NO_KEYS if flatten:
            summary = f"pair each child with a `{ref('jax.tree_util.GetAttrKey')}`."
            return Candidate(summary, edits=rewritten_flatten(flatten, *flatten.packing))
        case Fault.NO_PAIR:
            names = tuple(flatten.fields if flatten else ())
            is_data = not any(type(values.get(name)) is str for name in names)
            is_flat = flatten and names and flatten.packing in (names, names[0])
            return Candidate(
                "return `(children, aux_data)`: a tuple of the arrays, then static data or None.",
                edits=rewritten_flatten(flatten, names, None)
                if flatten and is_flat and is_data
                else [],
            )
    return _agree(node, breach, values)


def _swapped(pair: list[Site]) -> list[Edit]:
    return [replace(site, other.text) for site, other in zip(pair, pair[::-1], strict=True)]


def _signature(unflatten: Site) -> Candidate:
    parameters, is_bound = parameters_of(unflatten), decorator(unflatten, "builtins.classmethod")
    is_marked = is_bound or decorator(unflatten, "builtins.staticmethod")
    if unflatten.parent.is_a(forms.Class) and not is_marked and len(parameters) == 3:
        # One that stores into its first parameter takes that for an instance.
        is_method = Binding(unflatten, str(parameters[0].name)).changes
        edits = [] if is_method else [insert_before(unflatten, "@classmethod")]
        check = "that it uses its first parameter as the class"
        return Candidate("make it a classmethod.", "@classmethod", edits, check=check)
    lacks_aux = len(parameters) == 1 + bool(is_bound)
    edits = [replace(parameters[-1], f"aux_data, {parameters[-1].text}")] if lacks_aux else []
    return Candidate("give it the parameters `(aux_data, children)`.", edits=edits)


def _return(unflatten: Site) -> list[Edit]:
    body = body_of(unflatten)
    makers = [parameter.name for parameter in parameters_of(unflatten)[:-2]]
    for statement in body:
        match statement.form:
            case forms.Assignment([target], value) if target.name and value and value.called:
                if value.method == "__new__" or value.called.name in makers:
                    return [insert_after(body[-1], f"return {target.name}")]
    return [replace(body[-1], f"return {body[-1].text}")] * body[-1].is_a(forms.Evaluation)


def _agree(node: PytreeClass, breach: Breach, values: dict[str, Any]) -> Candidate:
    """Keep what the flatten returns, add what it leaves out, and write the unflatten to match."""
    flatten = node.flatten if node.flatten and node.flatten.is_plain else None
    wanted = dict.fromkeys([*node.stores.values(), *breach.lost])
    absent = [name for name in wanted if name not in flatten.fields] if flatten else breach.lost
    if not absent:
        return Candidate(
            "take the children and the aux_data back in the same order as flatten returns them.",
            edits=rewritten_unflatten(node, flatten.packing) if flatten else [],
        )
    summary = f"carry {quoted_names(absent)} too: arrays as children, the rest as aux_data."
    if flatten is None or not {*absent} <= {*values}:
        return Candidate(summary)
    data, static = map(names_in, flatten.packing)
    for name in absent:
        is_data = holds_array(values[name]) or (type(values[name]) is float and not static)
        (data if is_data else static).append(name)
    return Candidate(summary, edits=repacked(node, data, static))
