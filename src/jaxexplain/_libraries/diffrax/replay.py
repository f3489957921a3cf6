"""Diffrax: a solve traces its vector field, which has to give back a tree like the state."""

from __future__ import annotations

import operator

from jaxexplain._replay.arrays import operated
from jaxexplain._replay.facts import Array, Hop, How, Instance, NotKnown, Refusal, is_known, number
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.models.transformations import Axis, traced
from jaxexplain._replay.trees import as_array, map_tree, retraced
from jaxexplain._values.arrays import ArrayType

DIFFRAX, SOLVE = "diffrax", "diffeqsolve"


@model(DIFFRAX, "ODETerm")
def term(call: Invocation) -> Instance:
    return Instance(None, {"vector_field": call.need(0, "vector_field")}, is_open=True)


@model(DIFFRAX, "SaveAt")
def save_at(call: Invocation) -> Instance:
    if call.args or call.kwargs.keys() - {"ts"}:
        raise NotKnown
    return Instance(None, {"_times": call.need(None, "ts")}, is_open=True)


@model(DIFFRAX, SOLVE)
def solve(call: Invocation) -> Instance:
    terms = call.need(0, "terms")
    if is_known(terms.fact) and type(terms.fact) is not Instance:
        raise Refusal(terms)
    field = call.known(0, Instance, "terms").fields.get("vector_field")
    if field is None:
        raise NotKnown
    for bound in (call.need(2, "t0"), call.need(3, "t1")):
        if (found := as_array(bound)) and found.type.shape:
            raise Refusal(bound)
    time = call.made(
        Array(ArrayType((), number(float).type.dtype), traced=True),
        call.callee,
        how=How.SUPPLIED,
        label=SOLVE,
    )
    state = retraced(call, call.need(5, "y0"), SOLVE, True)
    extra = retraced(call, call.get(6, "args") or call.made(None), SOLVE, True, filtered=True)
    slope = traced(call, field, [time, state, extra], {})

    def check(leaf: Hop, change: Hop) -> Hop:
        if type(leaf.fact) is Array and as_array(change):
            total = operated(call, operator.add, [leaf, change]).fact
            if type(total) is Array and total.type.shape != leaf.fact.type.shape:
                raise Refusal(leaf, change)
        return leaf

    map_tree(call, check, state, slope)
    axis, saved = Axis(call, SOLVE), call.kwargs.get("saveat")
    known = saved.fact.fields if saved and type(saved.fact) is Instance else {}
    times = known.get("_times", call.unknown(saved)) if saved else None
    axis.sliced(times) if times else axis.fix(call.made(1))
    return Instance(None, {"ys": axis.stacked(state)}, is_open=True)
