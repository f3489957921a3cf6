"""NumPy, SciPy or `math` is applied to a traced value."""

from __future__ import annotations

import dataclasses
from itertools import islice

import numpy as np

from jaxexplain._edits.at_updates import stores_like, updates
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace, wrap
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._evidence.values import Value
from jaxexplain._libraries.counterparts import ADVICE, counterpart_of, namesake_of
from jaxexplain._libraries.substitutions import Substitution, edits_for
from jaxexplain._origins.concrete_needs import SIZE_OPTIONS, Demand, Need, demand_for
from jaxexplain._origins.dependence import is_traced
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.sides import KIND
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import AT_UPDATE, IN_RANGE, joined, narrowed, what_is_lost
from jaxexplain._rules.tracing._traced_use import TracedUse
from jaxexplain._source import forms
from jaxexplain._source.imports import called_name, host_name, imported_name
from jaxexplain._source.indexing import Indexing
from jaxexplain._source.operands import arguments_of, assigned, given_to, keywords_of
from jaxexplain._source.site import Site
from jaxexplain._values.objects import is_a

_GIVE_INTEGERS = ("math.floor", "math.ceil", "math.trunc")
_CONVERT = ref("jax.numpy.asarray")
_CALLERS = "that every other caller of this code can take a JAX array"
MAX_SWAPS = 150  # in one patch


@rule("numpy-on-tracer", explains=["unregistered-class"])
def numpy_on_tracer(evidence: Evidence) -> Finding | None:
    demand = demand_for(evidence, Need.NUMPY)
    if demand is None:
        return None
    site = evidence.site
    if (indexing := Indexing.at(site)) and not indexing.is_at:
        return (_store if indexing.site.is_target else _lookup)(evidence, demand, indexing)
    use = TracedUse(evidence, demand, arguments_of(site))
    user = f"`{site.called.brief}`" if site and site.called else "NumPy"
    message = f"{user} needs concrete numbers, but {use.subject} is {use.traced}."
    if site is None:
        return use.finding(message, [Candidate("use `jax.numpy` or `jax.scipy` in its place.")])
    twins = _use_twins(site, use) if host_name(site) else _transform_twin(evidence, site)
    # `np.prod(sizes)` or `math.ceil(n / 2)` of a setting is most likely meant to stay in Python.
    is_count = {type(entered.value) for entered in use.sources.inputs} in ({int}, {bool})
    is_array_code = twins and _is_elementwise(site) and not site.parent.calls("builtins.int")
    if is_count and use.static and use.static.edits and not is_array_code and not use.varies:
        return use.finding(message, [use.static, twins])
    return use.finding(message, [twins or _without_twin(site, use)])


def _use_twins(call: Site, use: TracedUse) -> Candidate | None:
    """Replace this call, and all the others in its function that get a traced value."""
    own, scope = Substitution.of(call), call.function or call
    if own is None:
        return None
    hosts = (c for c in scope.walk(forms.Call) if c != call and host_name(c) and is_traced(c))
    calls = [*islice(hosts, MAX_SWAPS + 1)]
    if len(calls) > MAX_SWAPS:
        return Candidate(f"use `{ref(own.twin)}`, and likewise for the many other calls here.")
    others = {other: Substitution.of(other) for other in calls}
    if stuck := next((other for other, found in others.items() if found is None), None):
        return _without_twin(stuck, use)
    swaps = [own, *filter(None, others.values())]
    # A JAX array's `sort` returns a copy, which on a line of its own would be lost.
    sorts = {
        each: each.called.owner
        for each in scope.walk(forms.Call)
        if each.method == "sort" and each.parent.is_a(forms.Evaluation)
        if each.called and each.called.owner and is_traced(each.called)
    }
    kept = [replace(each.parent, f"{array.text} = {each.text}") for each, array in sorts.items()]
    checks = {check: swap for swap in swaps[::-1] if (check := swap.counterpart.caveat)}
    named = [
        f"for `{swap.call.called.brief}` {check}" if others and swap.call.called else check
        for check, swap in reversed(checks.items())
    ]
    more = " The same goes for the other calls here that get a traced value." * bool(others)
    summary = f"use `{ref(own.twin)}`, which JAX can trace.{more}"
    return Candidate(
        summary, edits=[*edits_for(swaps), *kept], check=joined(*named, narrowed(), _CALLERS)
    )


def _is_elementwise(call: Site) -> bool:
    is_math = called_name(call).startswith("math.") and called_name(call) not in _GIVE_INTEGERS
    has_list = any(type(given.value) in (list, tuple) for given in arguments_of(call))
    is_plain = not (
        has_list or keywords_of(call) or any(call.walk(forms.Display, forms.Comprehension))
    )
    return is_plain and (is_math or is_a(call.callee, np.ufunc))


def _transform_twin(evidence: Evidence, site: Site) -> Candidate | None:
    """For `jax.vmap(np.sin)`, or a function of NumPy's under another name."""
    wanted = [site.callee, *(call.wraps for call in evidence.failing_calls)]
    for part in site.walk(forms.Name, forms.Attribute):
        if callable(part.value) and any(part.value is function for function in wanted):
            for given in [origin(part), *arguments_of(origin(part))]:
                found = counterpart_of(imported_name(given) or "")
                if found and found.is_plain:
                    same = f"that `{ref(found.twin)}` takes the same arguments"
                    check = joined(found.caveat, same, narrowed())
                    summary = f"use `{ref(found.twin)}`, which JAX can trace."
                    edits = [replace(given, ref(found.twin))]
                    return Candidate(summary, edits=edits, check=check)
    return None


def _without_twin(call: Site, use: TracedUse) -> Candidate:
    name = called_name(call)
    if name.startswith("numpy.random."):
        return Candidate(
            "draw with `jax.random` and a key. NumPy would draw once, while the function is traced."
        )
    if name in ADVICE:
        return Candidate(ADVICE[name])
    if twin := namesake_of(name):
        return Candidate(f"use `{ref(twin)}`{_how_it_differs(call, twin)}")
    function, callback = call.called.code if call.called else "function", ref("jax.pure_callback")
    given = ", ".join(part.code for part in arguments_of(call) or use.parts)
    gradient = " A callback has no derivative until `jax.custom_jvp` gives it one."
    return Candidate(
        f"write `{function}` with `jax.numpy` or `jax.scipy`, move it out of the traced function, "
        f"or run it on the host with `{callback}`.{gradient * use.is_differentiated}",
        f"{callback}({function}, {ref('jax.ShapeDtypeStruct')}(shape, dtype), {given})",
    )


def _how_it_differs(call: Site, twin: str) -> str:
    name, found = twin.rpartition(".")[2], counterpart_of(called_name(call))
    if call.argument(None, "out") or (found and found.is_in_place):
        return ", and hand on the array that it returns: JAX changes none in place."
    if name in SIZE_OPTIONS and twin.startswith("jax.numpy."):
        return f", with `{SIZE_OPTIONS[name]}=` to fix the result's size."
    if found:
        return ". It may not take these arguments, or not in the same sense."
    return ", if its documentation shows that it does the same with these arguments."


def _lookup(evidence: Evidence, demand: Demand, read: Indexing) -> Finding:
    use = TracedUse(evidence, demand, read.indices)
    reads = [
        each
        for each in Indexing.within(read.site.function or read.site)
        if each == read
        or (
            not each.site.is_target and is_a(each.array.value, np.ndarray) and is_traced(each.index)
        )
    ]
    edits = [wrap(each.array, _CONVERT) for each in reads]
    lost = what_is_lost(read.array.value) if type(read.array.value) is np.ndarray else None
    check = joined(lost or narrowed(), IN_RANGE)
    finding = use.finding(
        f"`{read.array.brief}` is a NumPy array, and NumPy cannot index it with {use.subject}, "
        f"which is {use.traced}.",
        [Candidate("make it a JAX array first.", edits=edits, check=check)],
    )
    table = Value(read.array.brief, read.array.value, read.array)
    return dataclasses.replace(finding, also_disputed=[Claim(table, KIND)])


def _store(evidence: Evidence, demand: Demand, store: Indexing) -> Finding:
    array, made = store.array, assigned(store.array)
    use = TracedUse(evidence, demand, [*filter(None, [given_to(store.site)]), store.index])
    stores = stores_like(store)
    edits = updates(stores) if made and made.function else []
    if made and edits:
        swap = Substitution.of(made)
        edits.append(swap.edit() if swap else wrap(made, _CONVERT))
    code = f"{array.code} = {_CONVERT}({array.code}).at[{store.index.code}].set(...)"
    summary = "make it with `jax.numpy`, and update it with `.at[...]`."
    fix = Candidate(summary, code, edits, check=joined(AT_UPDATE, narrowed()))
    return use.finding(
        f"`{array.brief}` is a NumPy array, which cannot take {use.subject}: that is {use.traced}.",
        [fix],
    )
