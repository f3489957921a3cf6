"""An ODE solver is given a vector field or a setting that does not fit its problem."""

from __future__ import annotations

import math

import numpy as np

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import append, replace, set_keyword
from jaxexplain._evidence.contract import Contract, contract_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries import diffrax
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.privacy import may_show
from jaxexplain._source.definitions import function_definition, returns
from jaxexplain._values.array_trees import sketch
from jaxexplain._values.arrays import array_type
from jaxexplain._values.callees import Callee, callee_of
from jaxexplain._values.differences import differences
from jaxexplain._values.kinds import Kind, kind_of, name_of

DEFAULT_STEPS = 4096
_ODEINT = "jax.experimental.ode.odeint"
_NO_DATA = (Kind.CALLABLE, Kind.STRING, Kind.INSTANCE)


@rule("solver-contract", check="that the items are in the order of the state")
def solver_contract(evidence: Evidence) -> Finding | None:
    contract = evidence.contract
    if found := _odeint(evidence) or _no_tolerances(evidence):
        return found
    if contract is None or not contract.site.calls("diffrax.diffeqsolve"):
        return None
    return _field_result(evidence, contract) or _too_few_steps(evidence, contract)


def _field_result(evidence: Evidence, contract: Contract) -> Finding | None:
    found = diffrax.refused_field(evidence)
    if found is None or found[2] is None:
        return None
    if next(differences(*found[1:]), None) is None and kind_of(found[2]) not in _NO_DATA:
        return None
    field, state, result = found
    definition = function_definition(field, contract.site)
    returned = returns(definition) if definition else []
    site, name = returned[0] if len(returned) == 1 else None, name_of(field) or "the field"
    given, whole = contract["y0"], array_type(state)
    fix = Candidate(f"return an array of derivatives for each part of the state: {sketch(state)}.")
    if site and site.items and whole and whole.shape[:1] == (len(site.items),):
        stacked = f"{ref('jax.numpy.stack')}([{', '.join(each.text for each in site.items)}])"
        fix = Candidate("stack the derivatives into one array.", edits=[replace(site, stacked)])
    return Finding(
        "A vector field returns the derivative of the state, in the same structure.",
        [Culprit(name, f"returns {sketch(result)}"), Blame(given or Value("y0", state))],
        [fix],
        site,
        proof=Proof.ROOT,
        is_symptom=not (fix.edits or callable(result)),
    )


def _too_few_steps(evidence: Evidence, contract: Contract) -> Finding | None:
    if not diffrax.ran_out_of_steps(evidence):
        return None
    given = contract["max_steps"]
    limit = given.value if given else DEFAULT_STEPS
    is_shown = type(limit) is int and (not given or may_show(limit, evidence))
    stated = f"`max_steps={limit}`" if is_shown else "`max_steps`"
    times = [each.value for name in ("t0", "t1", "dt0") if (each := contract[name])]
    is_fixed = contract["stepsize_controller"] is None
    is_known = len(times) == 3 and {*map(type, times)} <= {int, float} and times[2] != 0
    steps = math.ceil(abs((times[1] - times[0]) / times[2])) if is_fixed and is_known else 0
    if type(limit) is int and steps > limit:
        edit = set_keyword(contract.site, "max_steps", str(2 ** steps.bit_length()))
        count = f" = {steps:,}" * all(may_show(each, evidence) for each in times)
        what = f"is {limit if is_shown else 'too low'}" if given else f"is left at {limit}"
        check = "that you want steps this small"
        return Finding(
            f"The solve takes `(t1 - t0) / dt0`{count} fixed steps, and stops at {stated}.",
            [Culprit("max_steps", what)],
            [
                Candidate("allow more steps.", edits=[edit], check=check),
                Candidate("take longer steps, with a larger `dt0`."),
            ],
            given.site if given else None,
            proof=Proof.ROOT,
        )
    stiff = (
        f"if the problem is stiff, use an implicit solver such as `{ref('diffrax.Kvaerno5')}()`."
    )
    check = "see whether the solution stays finite: a NaN shrinks the steps without end."
    return Finding(
        f"The solve had not reached `t1` after {stated} steps.",
        [Blame(each) for name in ("solver", "stepsize_controller") if (each := contract[name])],
        [
            Candidate("raise `max_steps`."),
            *([] if is_fixed else [Candidate(stiff), Candidate(check)]),
        ],
        proof=Proof.ROOT,
    )


def _no_tolerances(evidence: Evidence) -> Finding | None:
    solver = diffrax.without_tolerances(evidence)
    if solver is None:
        return None
    name = type(solver).__name__
    return Finding(
        f"`{name}` takes its tolerances from the controller that `diffeqsolve` is given. Stepped "
        "by hand, it has none.",
        [Culprit(name, "has a `root_finder` with no `rtol` or `atol`")],
        [
            Candidate(
                "give it its own.", f"{name}(root_finder=optimistix.Newton(rtol=1e-5, atol=1e-5))"
            )
        ],
        proof=Proof.ROOT,
    )


def _odeint(evidence: Evidence) -> Finding | None:
    frames = (frame.site for frame in evidence.user_frames[:2])
    call = next((each for each in frames if each and each.calls(_ODEINT)), None)
    contract = contract_of(call, evidence.call if call == evidence.site else None)
    if contract is None or (field := contract["func"]) is None:
        return None
    callee = callee_of(field.value)
    if callee and diffrax.takes_time_first(callee.positional):
        first, second = callee.positional[:2]
        return Finding(
            "`odeint` calls the vector field with the state first, and then the time.",
            [Culprit(field.path, f"takes `({first}, {second})`, so `{first}` gets the state")],
            [Candidate(f"swap its parameters, to `({second}, {first})`.")],
            function_definition(field.value, call),
            proof=Proof.MISPLACED,
        )
    if call != evidence.site or type(evidence.error) is not TypeError:
        return None
    extras = (each for each in contract.arguments if each.name.startswith("args["))
    for extra in extras:
        for place in evidence.walker.find(extra.value, lambda v: kind_of(v) in _NO_DATA):
            return Finding(
                "`odeint` traces its extra arguments, so they can hold only arrays and numbers.",
                [Blame(extra.part(place))],
                [
                    Candidate(
                        f"take `{extra.path}` out of them, and close over it.",
                        f"{ref('functools.partial')}({field.written}, {_taken_as(callee, extra)})",
                    )
                ],
                extra.site,
                proof=Proof.ROOT,
            )
    times = contract["t"]
    if times and times.site and times.type and not times.type.has(np.floating):
        edits = [append(times.site, ".astype(float)")]
        fix = Candidate("make them floats.", edits=edits, check="that these are the times you want")
        message = "`odeint` takes its times as floats."
        return Finding(message, [Blame(times)], [fix], times.site, proof=Proof.ROOT)
    return None


def _taken_as(field: Callee | None, extra: Value) -> str:
    """`odeint` has one parameter before the state, which the field has not."""
    name = field.parameter(extra.position - 1) if field and extra.position else ""
    return f"{name}={extra.written}" if name.isidentifier() else "..."
