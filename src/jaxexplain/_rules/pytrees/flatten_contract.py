"""Flatten and unflatten have the wrong signature or result, or disagree."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._evidence.classes.contract import Breach, Fault, breach_of, moves
from jaxexplain._evidence.classes.probes import Probe
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._evidence.classes.rebuilding import hand_registered, rebuilding_in
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.inspection import Inspection
from jaxexplain._evidence.nodes import find_nodes, flattened_by_jax, given_to_jax, on_the_line
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.pytree_errors import Complaint
from jaxexplain._jax.pytree_frames import being_registered
from jaxexplain._libraries.static_fields import relisted
from jaxexplain._rules.finding import TRACING_CAUSES, Finding, Proof, rule
from jaxexplain._rules.pytrees._field_split import quoted_names
from jaxexplain._rules.pytrees._flatten_fixes import repair
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.records import declared_fields, fields_of
from jaxexplain._values.trees import static_data, type_of


@rule(
    "flatten-contract",
    explains=(*TRACING_CAUSES, "init-unflatten"),
    check="that each field ends up where it belongs",
)
def flatten_contract(evidence: Evidence) -> Finding | None:
    if cls := being_registered(evidence.below):
        return _incomplete_registration(evidence, PytreeClass(cls, evidence.site))
    if isinstance(evidence.error, NameError | ImportError):
        return None
    for node, breach, instance in _breaches(evidence):
        fault = breach.fault
        name, function = _function(node, fault.is_of_flatten)
        where = f"({function.where}) " if function else ""
        culprits = [Culprit(name, where + fault.value.format(breach.detail))]
        if node.flatten and fault in (Fault.MISFIT, Fault.MOVED, Fault.LOST):
            returns = f"returns `{node.flatten.returned.brief}`"
            culprits.append(Culprit(_function(node, True)[0], returns))
        message = f"`{node.name}` does not survive being flattened and rebuilt."
        if fault.is_of_flatten or fault is Fault.SIGNATURE:
            message = f"`{node.name}` is registered with a function that JAX cannot use."
        fix = repair(node, breach, fields_of(instance))
        return Finding(message, culprits, [fix], proof=Proof.ROOT)
    return None


def _function(node: PytreeClass, is_flatten: bool) -> tuple[str, Site | None]:
    """With its name: `Pose.tree_flatten`, `rebuild`, or `Pose's unflatten` for a lambda."""
    flatten = node.flatten.definition if node.flatten else None
    function, kind = (flatten, "flatten") if is_flatten else (node.unflatten, "unflatten")
    if function is None or function.name is None:
        return f"{node.name}'s {kind}", function
    owner = f"{function.parent.name}." if function.parent.is_a(forms.Class) else ""
    return owner + function.name, function


def _breaches(evidence: Evidence) -> Iterator[tuple[PytreeClass, Breach, object]]:
    """The classes in play whose functions are at fault, each with an instance if there is one."""
    near, refuses_result = evidence.site, Complaint.FLATTEN_RESULT.is_in(evidence.message)
    for cls, _ in hand_registered():
        node = PytreeClass(cls, near)
        breach = breach_of(node) or _lost_field(evidence.error, node)
        if breach is None and not refuses_result:
            continue
        roots = chain(
            given_to_jax(evidence, enclosing=True), on_the_line(near), flattened_by_jax(evidence)
        )
        found = find_nodes(roots, lambda value, cls=cls: type_of(value) is cls)  # type: ignore[misc]
        if breach and (found or (evidence.has_failed and _leads_to(evidence, cls, breach.fault))):
            yield node, breach, found[0].value if found else None
        elif found and static_data(found[0].value) is UNKNOWN:
            yield node, Breach(Fault.NO_PAIR), found[0].value
    for probe in evidence.probes if isinstance(evidence, Inspection) else ():
        node = PytreeClass(type(probe.place.value), near)
        if breach := _probed(probe, node):
            yield node, breach, probe.place.value


def _leads_to(evidence: Evidence, cls: type, fault: Fault) -> bool:
    """With no instance at hand: whether the failure is the one that this fault leads to."""
    rebuilding = rebuilding_in(evidence)
    return (
        bool(rebuilding and rebuilding.cls is cls)
        or fault is Fault.LOST
        or (fault.is_of_flatten and Complaint.FLATTEN_RESULT.is_in(evidence.message))
        or (fault is Fault.NO_RETURN and Complaint.NONE.is_in(evidence.message))
    )


def _lost_field(error: BaseException, node: PytreeClass) -> Breach | None:
    """An attribute is missing that `__init__` sets, and the unflatten goes round `__init__`."""
    if type(error) is not AttributeError or type(error.obj) is not node.cls or not node.unflatten:
        return None
    lost = [name for name in node.assignments if name not in fields_of(error.obj)]
    is_bypassed = any(call.method == "__new__" for call in node.unflatten.walk(forms.Call))
    return _lost(lost) if is_bypassed and error.name in lost else None


def _lost(fields: list[str]) -> Breach:
    return Breach(Fault.LOST, quoted_names(fields), tuple(fields))


def _probed(probe: Probe, node: PytreeClass) -> Breach | None:
    if static_data(probe.place.value) is UNKNOWN:
        return Breach(Fault.NO_PAIR)
    if probe.came_back_as:
        return Breach(
            Fault.MISFIT, f"returns `{probe.came_back_as.__name__}`, which is another class"
        )
    if probe.moved or probe.lost:
        return moves(probe.moved) if probe.moved else _lost(probe.lost)
    site = probe.frames[0].site if len(probe.frames) == 1 else None
    if site and site.callee is not node.cls and node.unflatten:
        return Breach(Fault.MISFIT, f"raises {probe.error} when its children are placeholders")
    return None


def _incomplete_registration(evidence: Evidence, node: PytreeClass) -> Finding | None:
    name, error = node.name, evidence.error
    if type(error) is AttributeError and not node.has(error.name or ""):
        return Finding(
            f"`{name}` is registered by its methods, and lacks one of them.",
            [Culprit(f"{name}.{error.name}", "is not defined")],
            [
                Candidate(
                    "define both methods under exactly these names.",
                    "def tree_flatten(self): ...  # returns (children, aux_data)\n"
                    "@classmethod\ndef tree_unflatten(cls, aux_data, children): ...",
                )
            ],
        )
    call = evidence.failing("register_dataclass")
    if call is None:
        return None
    data, static = call.option("data_fields"), call.option("meta_fields")
    fields = {field.name: field.type for field in declared_fields(node.cls) if field.init}
    if not (fields and type(data) in (list, tuple) and type(static) in (list, tuple)):
        return None
    missing = [field for field in fields if field not in (*data, *static)]
    unknown = [field for field in (*data, *static) if field not in fields]
    if not (missing or unknown) or Complaint.DUPLICATE.is_in(evidence.message):
        return None
    constants = [f for f in missing if fields[f] in (str, bool, int, "str", "bool", "int")]
    data = [f for f in (*data, *missing) if f in fields and f not in constants]
    static = [f for f in (*static, *constants) if f in fields]
    culprits = [Culprit(f"{name}.{f}", "is in neither list") for f in missing[:4]]
    culprits += [Culprit(f"{name}.{f}", "is listed, but `__init__` lacks it") for f in unknown[:4]]
    summary = "list each field once, in `data_fields` or `meta_fields`."
    fix = Candidate(
        summary, f"data_fields={data}, meta_fields={static}", relisted(node, data, static)
    )
    message = f"The lists given to `register_dataclass` are not the fields of `{name}`."
    return Finding(message, culprits, [fix])
