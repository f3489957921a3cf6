"""An array is changed in place."""

from __future__ import annotations

import numpy as np

from jaxexplain._edits.at_updates import array_and_index, rewritten, stores_like, updates
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.tracers import READ_ONLY, refused_assignment
from jaxexplain._libraries import equinox
from jaxexplain._rules.finding import Blame, Finding, rule
from jaxexplain._rules.risks import AT_UPDATE, joined
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.definitions import returns
from jaxexplain._source.functions import Function
from jaxexplain._source.imports import called_name, host_name
from jaxexplain._source.indexing import Indexing
from jaxexplain._source.operands import assigned, is_declared_shared, is_self, parts_of, root_of
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_jax_array
from jaxexplain._values.objects import attribute, is_a

_COPY = "build a changed copy with `.at[...]`."
_REPEATED = "that no index repeats: JAX applies the update for each, and NumPy once"
_FROZEN = "What holds it is immutable too, so make a new one."
_UNSEEN = "The caller will not see it, so return it and assign it there."


@rule("item-assignment", check=AT_UPDATE)
def item_assignment(evidence: Evidence) -> Finding | None:
    if type(evidence.error) not in (TypeError, ValueError):
        return None
    refused, target = refused_assignment(evidence.below), Indexing.at(evidence.site)
    if target is None:
        return None if refused is None else _out_of_sight(evidence, refused)
    array = array_and_index(target)[0]
    if refused is None:
        if evidence.below or not evidence.frame or evidence.frame.instruction != "STORE_SUBSCR":
            return None
        if is_a(array.value, np.ndarray) and READ_ONLY.search(evidence.message):
            return _read_only_view(array)
        if not (target.is_at and is_jax_array(array.value)):
            return None
    return Finding(
        f"`{array.brief}` is a JAX array, which cannot be changed in place, so "
        f"`{target.site.brief}` cannot be assigned to.",
        [Blame(Value(array.brief, refused if array.value is UNKNOWN else array.value, array))],
        [_make_a_new_array(target)],
        target.site,
    )


def _out_of_sight(evidence: Evidence, array: object) -> Finding:
    """The store is in a library, or in code that has no source."""
    call = evidence.call
    passed = (argument for argument in (call.arguments if call else ()) if argument.value is array)
    given = next(passed, Value("the array", array))
    user, remedy = "This line", Candidate(_COPY, "x = x.at[index].set(value)")
    if call and call.package != "jax":
        user = f"`{call.title}`"
        remedy = Candidate(
            f"give it a NumPy copy, `{ref('numpy.array')}({given.written})`, or use a function of "
            f"JAX's that returns a new array, such as `{ref('jax.random.permutation')}` or "
            "`.at[...].set`."
        )
    message = f"{user} writes into a JAX array, which cannot be changed in place."
    return Finding(message, [Blame(given)], [remedy])


def _read_only_view(array: Site) -> Finding | None:
    made, base = origin(array), array.value.base
    given = made.argument(0) if made.calls("numpy.asarray", "jax.device_get") else None
    viewed = base.obj if type(base) is memoryview else base
    if not (given and made.called and (is_jax_array(given.value) or is_jax_array(viewed))):
        return None
    check = "that the JAX array is not meant to change: only the copy does"
    return Finding(
        f"`{array.brief}` is a view of a JAX array, so it is read-only too.",
        [Blame(Value(array.brief, array.value, array))],
        [Candidate("make a copy.", edits=[replace(made.called, ref("numpy.array"))], check=check)],
    )


def _make_a_new_array(target: Indexing) -> Candidate:
    (array, index), statement = array_and_index(target), target.site.statement
    stores, written = stores_like(target), rewritten(statement)
    code = written or f"{array.text} = {array.text}.at[{index}].set(...)"

    def instead(summary: str, code: str, is_possible: bool) -> Candidate:
        is_alone = is_possible and written and len(stores) == 1
        return Candidate(summary, code, [replace(statement, code)] if is_alone else [])

    if array.owner and (rebuilt := _with_new_field(array, code.partition(" = ")[2])):
        return instead(f"build a changed copy. {_FROZEN}", rebuilt, not _obstacle(array.owner))
    if obstacle := _obstacle(array):
        return Candidate(f"{_COPY} {obstacle}", code)
    binding = Binding.of(array)
    if binding and not _is_read_after(binding, statement):  # it was meant for other holders
        if binding.stores[0].is_a(forms.Parameter):
            return Candidate(f"{_COPY} {_UNSEEN}", code)
        if (part := assigned(array)) and part.is_a(forms.Subscript, forms.Attribute):
            whole, back = parts_of(part)[0], f"{part.text} = {array.text}"
            is_possible = whole.value is not UNKNOWN and not _is_frozen(whole.value)
            if is_jax_array(whole.value) and (row := Indexing.at(part)):
                back = f"{whole.text} = {whole.text}.at[{row.index.text}].set({array.text})"
                is_possible = not _obstacle(whole)
            summary = f"build a changed copy, and put it back: `{whole.brief}` keeps the old one."
            return instead(summary, f"{code}\n{back}", is_possible)
    stores = [store for store in stores if not _obstacle(array_and_index(store)[0])]
    accumulates = any(store.site.statement.is_a(forms.Update) for store in stores)
    return Candidate(
        "build a changed copy, and bind it to the same name. Under `jit` nothing is copied.",
        code,
        updates(stores, convert=_may_be_numpy(array)),
        check=joined(AT_UPDATE, _REPEATED if accumulates else None),
    )


def _is_read_after(binding: Binding, statement: Site) -> bool:
    later = (read for read in binding.reads_after(statement) if read.line > statement.line)
    return any(not read.parent.is_target for read in later)


def _obstacle(array: Site) -> str | None:
    """Why assigning the copy to the same expression would not do."""
    if array.is_a(forms.Attribute, forms.Subscript):
        return _FROZEN if _is_frozen(parts_of(array)[0].value) else None
    if not array.name:
        return "Keep the result: the old array stays as it is."
    binding, function = Binding.of(array), array.function
    if function is None:
        return None
    if binding is None or binding.scope != function:
        shared = f"`{array.name}` belongs to an outer scope: pass it in and return the copy."
        return None if is_declared_shared(array) else shared
    if binding.stores[0].is_a(forms.Parameter) and not returns(function):
        return _UNSEEN
    if binding.stores[0].parent.is_a(forms.For):
        return "Collect the copies: the loop's list keeps the old arrays."
    return None


def _is_frozen(holder: object) -> bool:
    options = attribute(holder, "__dataclass_params__")
    is_frozen = options is not UNKNOWN and options.frozen
    return is_frozen or is_a(holder, tuple) or equinox.is_module(holder)


def _with_new_field(array: Site, new: str) -> str | None:
    """The statement that rebuilds an immutable record with another array in this field."""
    match array.form:
        case forms.Attribute(owner, field) if owner.name and not is_self(owner):
            name, holder = owner.name, owner.value
        case _:
            return None
    if not _is_frozen(holder):
        return None
    if equinox.is_module(holder):
        return f"{name} = {ref('equinox.tree_at')}(lambda m: m.{field}, {name}, {new})"
    if is_a(holder, tuple) or attribute(holder, "replace") is not UNKNOWN:
        return f"{name} = {name}.{'_' * is_a(holder, tuple)}replace({field}={new})"
    return f"{name} = {ref('dataclasses.replace')}({name}, {field}={new})"


def _may_be_numpy(array: Site) -> bool:
    """Whether it comes from the parameters of a function that has other callers, who use NumPy."""
    function, made = Function.round(array), assigned(root_of(array))
    if function is None or function.is_used_once or not function.callers:
        return False
    if made and called_name(made).startswith("jax."):
        return False
    return not function.decorators and any(map(host_name, array.module.walk(forms.Call)))
