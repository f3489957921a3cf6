"""JAX's loops and branchings. Each body is replayed once, as JAX traces it once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from jaxexplain._replay.arrays import kind
from jaxexplain._replay.escaping import may_have_called
from jaxexplain._replay.facts import (
    Array,
    Hop,
    How,
    Items,
    Library,
    NotKnown,
    Refusal,
    is_known,
    number,
)
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.models.transformations import Axis, split_pair, traced
from jaxexplain._replay.models.tree_functions import check_callable
from jaxexplain._replay.trees import as_array, check_same_types, children, map_tree, retraced

T = TypeVar("T")


def _traced(call: Invocation, function: Hop, *args: Hop) -> Hop:
    return traced(call, function, args, {})


def _carried(
    call: Invocation, name: str, carry: Hop, step: Callable[[Hop], tuple[Hop, T]]
) -> tuple[Hop, T]:
    """The last carry, and what else a step gives. A Python number takes the dtype it is given."""

    def promoted(leaf: Hop, result: Hop) -> Hop:
        a, b = as_array(leaf), as_array(result)
        if not (a and a.type.weak) or (b and b.type.dtype == a.type.dtype):
            return leaf
        changed.append(leaf)
        if b is None or b.type.shape != a.type.shape:
            return call.unknown(leaf, result)
        return call.made(Array(b.type, Library.JAX, True), leaf, how=How.TRACED, label=name)

    changed: list[Hop] = []
    before = retraced(call, carry, name, True)
    after, output = step(before)
    check_same_types(call, before, after)
    widened = map_tree(call, promoted, before, after) if is_known(after.fact) else before
    if changed:
        after, output = step(widened)
        check_same_types(call, widened, after)
    return _leaving(call, after, name), output


def _leaving(call: Invocation, tree: Hop, name: str) -> Hop:
    return retraced(call, tree, name, call.machine.is_staging)


def _check_scalar(hop: Hop, kinds: str) -> None:
    if children(hop.fact) is not None:
        raise Refusal(hop)
    found = as_array(hop)
    if found and (found.type.shape or kind(found.type.dtype) not in kinds):
        raise Refusal(hop)


@model("jax.lax", "scan")
def scan(call: Invocation) -> Hop:
    body, xs = check_callable(call.need(0, "f")), call.get(2, "xs") or call.made(None)
    axis = Axis(call, "scan")
    axis.fix(call.get(3, "length"))
    sliced = axis.sliced(xs)
    if xs.fact is None and axis.size is None and not axis.is_vague:
        raise Refusal(xs)
    after, output = scanned(call, "scan", body, call.need(1, "init"), sliced)
    return call.pair(after, axis.stacked(output))


def scanned(call: Invocation, name: str, body: Hop, carry: Hop, *items: Hop) -> tuple[Hop, Hop]:
    """One step of a scan: the last carry, and one output."""
    return _carried(call, name, carry, lambda c: split_pair(call, _traced(call, body, c, *items)))


@model("jax.lax", "map")
def lax_map(call: Invocation) -> Hop:
    axis = Axis(call, "lax.map")
    return axis.stacked(_traced(call, call.need(0, "f"), axis.sliced(call.need(1, "xs"))))


@model("jax.lax", "fori_loop")
def fori_loop(call: Invocation) -> Hop:
    for bound in (call.need(0, "lower"), call.need(1, "upper")):
        _check_scalar(bound, "i")
    lower, body = call.need(0, "lower"), call.need(2, "body_fun")
    found = as_array(lower) or number(int)
    index = call.made(Array(found.type, Library.JAX, True), how=How.SUPPLIED, label="fori_loop")
    carry = call.need(3, "init_val")
    return _carried(call, "fori_loop", carry, lambda c: (_traced(call, body, index, c), None))[0]


@model("jax.lax", "while_loop")
def while_loop(call: Invocation) -> Hop:
    def step(carry: Hop) -> tuple[Hop, None]:
        _check_scalar(_traced(call, call.need(0, "cond_fun"), carry), "b")
        return _traced(call, call.need(1, "body_fun"), carry), None

    return _carried(call, "while_loop", call.need(2, "init_val"), step)[0]


def _branches(
    call: Invocation, name: str, functions: Sequence[Hop], operands: Sequence[Hop]
) -> Hop:
    operands = [*operands, *filter(None, [call.kwargs.get("operand")])]
    given = [retraced(call, operand, name, True) for operand in operands]
    results = [_traced(call, function, *given) for function in functions]
    for other in results[1:]:
        check_same_types(call, results[0], other)
    first = _leaving(call, results[0], name)
    return call.made(first.fact, first, *results[1:], how=How.LIKE)


@model("jax.lax", "cond")
def cond(call: Invocation) -> Hop:
    _check_scalar(call.need(0, "pred"), "bif")
    functions = [call.need(1, "true_fun"), call.need(2, "false_fun")]
    return _branches(call, "cond", functions, call.args[3:])


@model("jax.lax", "switch")
def switch(call: Invocation) -> Hop:
    _check_scalar(call.need(0, "index"), "i")
    functions = call.known(1, Items, "branches")
    if not functions.items:
        raise NotKnown
    return _branches(call, "switch", functions.items, call.args[2:])


@model("jax.lax", "associative_scan")
def associative_scan(call: Invocation) -> Hop:
    may_have_called(call, [check_callable(call.need(0, "fn"))])
    return _leaving(call, call.need(1, "elems"), "associative_scan")


@model("jax.experimental.ode", "odeint")
def odeint(call: Invocation) -> Hop:
    field, times = check_callable(call.need(0, "func")), call.need(2, "t")
    if (found := as_array(times)) and (not found.type.shape or kind(found.type.dtype) in "bik"):
        raise Refusal(times)
    axis = Axis(call, "odeint")
    time, before = axis.sliced(times), retraced(call, call.need(1, "y0"), "odeint", True)
    more = [retraced(call, each, "odeint", True) for each in call.args[3:]]
    slope = _traced(call, field, before, time, *more)
    if slope.fact is None:
        raise Refusal(slope, before)
    sizes = [hop.fact.type.size for hop in (slope, before) if type(hop.fact) is Array]
    if sizes[1:] and sizes[0] not in (1, sizes[1]):
        raise Refusal(slope, before)
    return axis.stacked(before)
