"""Arrays, specs and devices that do not fit each other."""

from __future__ import annotations

import math
from itertools import islice
from typing import Any

import jax

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import quoted, replace, set_option, wrap
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._jax import sharding_checks as checks
from jaxexplain._rules.arrays._operands import complaint, culprits_of, operands_of, title_of
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.privacy import may_show, shown
from jaxexplain._rules.runtime._partitions import spec_text, uneven_partition
from jaxexplain._rules.wording import counted, listing
from jaxexplain._source import forms
from jaxexplain._source.definitions import function_definition, returns
from jaxexplain._values.arrays import is_array, is_jax_array, is_tracer
from jaxexplain._values.trees import Walker


@rule("sharding-mismatch")
def sharding_mismatch(evidence: Evidence) -> Finding | None:
    call = evidence.call
    if call is None or (evidence.below and not evidence.below[-1].is_jax):
        return None
    call = evidence.failing("pmap") or evidence.failing("shard_map") or call
    if not (
        call.name == "pmap"
        or call["axis_name"]
        or checks.ABOUT_SHARDING.search(evidence.message[:400])
    ):
        return None
    if call.name == "pmap" and any(a.type and not a.type.shape for a in call.traced):
        return None  # a scalar has no axis to map, whatever JAX then makes of its sharding
    return (
        _more_than_devices(call)
        or uneven_partition(evidence, call)
        or _unknown_axis(evidence, call)
        or _spec_count(evidence, call)
        or _not_replicated(evidence, call)
        or _different_devices(evidence, call)
        or _mesh_size(evidence, call)
        or _as_refused(evidence, call)
    )


def _more_than_devices(call: Call) -> Finding | None:
    if call.name != "pmap" or not call.options:
        return None
    chosen: Any = call.options.get("devices")
    count = len(chosen) if type(chosen) in (list, tuple) else jax.local_device_count()
    mapped = [
        (argument, leaf)
        for argument in call.arguments
        if call.axis_of(argument) == 0 and not call.is_static(argument)
        for leaf in islice(Walker().find(argument.value, is_array), 1)
        if leaf.value.shape
    ]
    sizes = {leaf.value.shape[0] for _, leaf in mapped}
    if len(sizes) != 1 or (size := min(sizes)) <= count:
        return None
    argument, leaf = mapped[0]
    name = argument.written + leaf.suffix
    padding = f" Pad it to {size + -size % count} rows first." if size % count else ""
    return Finding(
        f"`pmap` puts one row on each device, but `{name}` has shape {leaf.value.shape} and "
        f"there {'is' if count == 1 else 'are'} {counted(count, 'device')}.",
        [Blame(argument.part(leaf))],
        [
            Candidate(
                f"give it a leading axis of {count}, so that each device gets a batch.{padding}",
                f"{name}.reshape({count}, -1, *{name}.shape[1:])",
            ),
            Candidate(f"use `{ref('jax.vmap')}`, which maps over any number of rows."),
        ],
        argument.site,
        proof=Proof.ROOT,
    )


def _unknown_axis(evidence: Evidence, call: Call) -> Finding | None:
    found = checks.UNKNOWN_AXIS.search(evidence.message)
    parallel = [
        c for c in reversed(evidence.calls) if c.entered and c.name in ("pmap", "shard_map")
    ]
    name = None if call.is_transformed else call.option("axis_name")
    if found and name is None:
        name = found[1]
    if type(name) is not str or (call["axis_name"] and not parallel):
        return None
    if any(c.options.get("axis_name") == name for c in evidence.calls):
        return None
    given = [c.options.get("axis_name") for c in parallel if c.name == "pmap"]
    known = [axis for axis in given or checks.mesh_axes(evidence.stack) if type(axis) is str]
    known = [axis for axis in known if not axis.startswith("_")]  # `pmap` makes one up
    if name in known:
        return None
    site = evidence.site
    literals = [c for c in site.walk(forms.Literal) if c.literal == name] if site else []
    owner = "`pmap`" if given else "the mesh"
    if known:
        has = f"{owner} has only {listing([shown(axis, evidence) for axis in known])}"
        is_clear = len(known) == 1 and may_show(known[0], evidence)
        edits = [replace(c, quoted(known[0], c)) for c in literals if is_clear]
        summary = f"use the name that {owner} has, or rename that axis."
        fix = Candidate(summary, edits=edits, check="that this is the axis you mean")
    else:
        has = f"{owner} has no `axis_name`"
        application = application_of(parallel[0]) if parallel else None
        edits = [set_option(application, "axis_name", quoted(name, site), 1)] if application else []
        summary = "name the mapped axis."
        check = "that this is the axis you mean"
        fix = Candidate(summary, f"{ref('jax.pmap')}(f, axis_name={name!r})", edits, check=check)
    return Finding(
        f"There is no axis {name!r}: {has}.",
        [Culprit(repr(name), f"is not an axis of {owner}")],
        [fix],
        literals[0] if literals else None,
    )


def _spec_count(evidence: Evidence, call: Call) -> Finding | None:
    found = checks.SPECS_UNLIKE_TREE.search(evidence.message)
    if not found or not call.is_transformed:
        return None
    option, is_input, application = found[1], found[2] == "in", application_of(call)
    written = application.option(option) if application else None
    function = call.callee.name if call.callee else "the function"
    names = [a.name for a in call.arguments if a.position is not None and not call.is_static(a)]
    what = "arguments" if is_input else "result"
    message = f"`{option}` does not have the structure of the {what} of `{function}`."
    if is_input and written and written.items and len(written.items) != len(names):
        message = (
            f"`{option}` has {counted(len(written.items), 'item')}, but `{function}` is called "
            f"with {counted(len(names), 'argument')}: {listing(names)}."
        )
    culprit = Culprit(
        option, f"is `{written.brief}` ({written.where})" if written else "does not fit"
    )
    fix = Candidate(
        "give one spec for each value, in a tuple. `P()` replicates a value on every device."
    )
    return Finding(message, [culprit], [fix], proof=Proof.ROOT)


def _not_replicated(evidence: Evidence, call: Call) -> Finding | None:
    if call.name != "shard_map" or not checks.NOT_REPLICATED.search(evidence.message):
        return None
    axes = [axis for axis in checks.mesh_axes(evidence.below) if type(axis) is str]
    axis = repr(axes[0] if len(axes) == 1 else tuple(axes))
    function = call.callee.name if call.callee else "the function"
    definition = function_definition(call.wraps, call.site)
    results = returns(definition) if definition else []
    result = results[0] if len(results) == 1 else None
    reduction = result and result.method
    collective = ref(f"jax.lax.p{reduction if reduction in ('mean', 'max', 'min') else 'sum'}")
    is_reduced = reduction in ("sum", "mean", "max", "min") and len(axes) == 1
    edits = [wrap(result, collective, quoted(axes[0], result))] if result and is_reduced else []
    return Finding(
        f"`out_specs` says that a result of `{function}` is the same on every device along "
        f"{axis}, but each device computes its own.",
        [Culprit(result.brief if result else f"{function}(...)", "differs from device to device")],
        [
            Candidate(
                "combine the devices' results.",
                f"{collective}(result, {axis})",
                edits,
                check=f"that `{collective}` is how they combine, and that none is meant to stay "
                "apart",
            ),
            Candidate(f"to keep each device's block, use `out_specs=P({axis})`."),
        ],
    )


def _different_devices(evidence: Evidence, call: Call) -> Finding | None:
    if not checks.DIFFERENT_DEVICES.search(evidence.message):
        return None
    held: dict[str, Value] = {}
    for argument in call.arguments:
        for place in islice(evidence.walker.find(argument.value, _is_committed), 1000):
            held.setdefault(_whereabouts(place.value), argument.part(place))
    culprits = [Blame(value, f"{value.type}, {where}") for where, value in held.items()][:3]
    if not culprits:
        return None
    names, target = listing([f"`{culprit.path}`" for culprit in culprits]), "sharding"
    message = (
        f"{names} is not placed as {title_of(call)} expects, and JAX does not move it unasked."
    )
    if culprits[1:]:
        message = f"{names} are placed differently, and one computation runs on one set of devices."
        target = f"{culprits[0].path}.sharding"
    code = f"{ref('jax.device_put')}({culprits[-1].path}, {target})"
    return Finding(message, culprits, [Candidate("move it first.", code)])


def _is_committed(value: Any) -> bool:
    return (
        is_jax_array(value) and not is_tracer(value) and getattr(value, "committed", False) is True
    )


def _whereabouts(array: Any) -> str:
    ids = sorted(device.id for device in array.sharding.device_set)
    if len(ids) == 1:
        return f"on device {ids[0]}"
    spec = getattr(array.sharding, "spec", None)
    shown = "" if spec is None else f" as {spec_text(tuple(spec))}"
    return f"on devices {listing([*map(str, ids)])}{shown}"


def _mesh_size(evidence: Evidence, call: Call) -> Finding | None:
    site = (
        call.site.argument(0)
        if call.site and checks.TOO_FEW_DEVICES.search(evidence.message)
        else None
    )
    shape: Any = site.value if site else None
    if site is None or type(shape) not in (list, tuple):
        return None
    return Finding(
        f"A mesh of shape {tuple(shape)} takes {math.prod(shape)} devices, and this program has "
        f"{jax.device_count()}.",
        [Culprit(site.brief, "is the shape of the mesh")],
        [Candidate(f"choose sizes whose product is `{ref('jax.device_count')}()`.")],
        site,
    )


def _as_refused(evidence: Evidence, call: Call) -> Finding | None:
    """For the other checks: the arrays with their specs, and what JAX said."""
    is_typed = type(evidence.error).__name__ in ("ShardingTypeError", "DuplicateSpecError")
    is_check = isinstance(evidence.error, ValueError) and checks.raised_by_sharding_code(
        evidence.below
    )
    if not (is_typed or is_check) or evidence.suspects:
        return None
    advice = None
    if (wanted := call["out_sharding"]) and "Auto" in evidence.message:
        advice = (
            "on this mesh, leave it out and "
            f"pass the result through `{ref('jax.lax.with_sharding_constraint')}`."
        )
        message = "`out_sharding` is for `AxisType.Explicit` mesh axes, and names one that is not."
        return Finding(message, [Blame(wanted)], [Candidate(advice)], wanted.site)
    if type(evidence.error).__name__ == "ShardingTypeError":
        advice = (
            "the mesh's axes are explicit, so JAX will not choose a sharding. Pass `out_sharding=` "
            f"or use `{ref('jax.sharding.reshard')}`; or make the mesh with `AxisType.Auto` axes."
        )
    return Finding(
        f"The sharding in {title_of(call)} does not fit: {complaint(evidence)}.",
        culprits_of(operands_of(call)),
        [Candidate(advice)] if advice else [],
        proof=Proof.FAILED if is_typed else Proof.PRESENT,
    )
