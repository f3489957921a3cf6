"""`jit`, `grad` and `vmap`. A library's filtered forms use the same, and leave non-arrays alone."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from jaxexplain._evidence.replay.facts import (
    JAX,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    Refusal,
    Unknown,
    is_known,
    set_part,
)
from jaxexplain._evidence.replay.invocation import Invocation, Model, model
from jaxexplain._evidence.replay.machine import Machine
from jaxexplain._evidence.replay.models.tree_functions import check_callable
from jaxexplain._evidence.replay.trees import (
    as_array,
    children,
    constants_in,
    is_real_array,
    map_tree,
    retraced,
    subtree,
)
from jaxexplain._jax.operations.table import NotKnown, Size, kind
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.trees import Key

Runner = Callable[[Invocation, Hop, Invocation], Any]  # the call, the function, its application


def transformation(name: str, run: Runner) -> Model:
    """The model of something that is applied as `t(f, ...)`, or as `@t(...)`."""

    def apply(application: Invocation) -> Hop:
        function = application.get(0, "fun") or application.kwargs.get("f")
        if function is None:
            return application.native(
                name, lambda later: apply(later.again(later.callee, later.args, application.kwargs))
            )
        check_callable(function)
        options = [hop for hop in application.given if hop is not function]
        return application.native(
            name, lambda call: run(call, function, application), function, *options
        )

    return apply


@contextlib.contextmanager
def staging(machine: Machine) -> Iterator[None]:
    outer, machine.is_staging = machine.is_staging, True
    try:
        yield
    finally:
        machine.is_staging = outer


def parameters_of(fact: Any) -> list[str]:
    if type(fact) is Native and fact.held:
        skipped = len(fact.held) - 1 if fact.name == "method" else 0
        return parameters_of(fact.held[0].fact)[skipped:] if fact.name != "partial" else []
    if type(fact) is not Function:
        return []
    return [each.arg for each in (*fact.node.args.posonlyargs, *fact.node.args.args)]


def jitted(name: str, filtered: bool = False) -> Model:
    def run(call: Invocation, function: Hop, application: Invocation) -> Hop:
        options = [application.kwargs.get(k) for k in ("static_argnums", "static_argnames")]
        static = {*constants_in(options[0]), *constants_in(options[1])}
        for position, parameter in enumerate(parameters_of(function.fact)):
            static |= {position, parameter} if static & {position, parameter} else set()
        is_unclear = any(each and not is_known(each.fact) for each in options)

        def taken(key: Any, hop: Hop) -> Hop:
            if key not in static:
                return retraced(call, hop, name, True, filtered or is_unclear)
            if is_real_array(hop.fact) or (
                type(hop.fact) in (Items, Entries) and hop.fact.cls in (list, dict)
            ):
                raise Refusal(hop, *filter(None, options))
            return hop

        args = [taken(position, hop) for position, hop in enumerate(call.args)]
        kwargs = {key: taken(key, hop) for key, hop in call.kwargs.items()}
        with staging(call.machine):
            result = call.forward(function, args, kwargs)
        return retraced(call, result, name, call.machine.is_staging, filtered)

    return transformation(name, run)


model("jax", "jit")(jitted("jit"))
model("jax", "checkpoint remat")(jitted("checkpoint"))


def split_pair(call: Invocation, result: Hop) -> tuple[Hop, Hop]:
    fact = result.fact
    is_pair = (type(fact) is Items and fact.count in (2, None)) or (
        type(fact) is Instance and fact.is_tuple and len(fact.fields) == 2
    )
    if is_known(fact) and not is_pair:
        raise Refusal(result, call.callee)
    return subtree(call, result, Key(0)), subtree(call, result, Key(1))


def differentiated(
    name: str,
    with_value: bool,
    filtered: bool = False,
    boxed: Callable[[Invocation, Hop], Hop] = lambda call, slopes: slopes,
) -> Model:
    def run(call: Invocation, function: Hop, application: Invocation) -> Any:
        chosen = application.get(1, "argnums")
        has_aux = application.option(2, "has_aux", False)
        is_lenient = filtered or application.option(None, "allow_int", False) is not False
        positions = constants_in(chosen) if chosen else (0,)
        if type(has_aux) is not bool or not positions:
            call.forward(function, call.args, call.kwargs)
            raise NotKnown
        if any(
            type(at) is not int or not -len(call.args) <= at < len(call.args) for at in positions
        ):
            raise NotKnown if call.is_open else Refusal(call.callee)

        def slope(leaf: Hop) -> Hop:
            found = as_array(leaf) if is_real_array(leaf.fact) or not filtered else None
            if found and kind(found.type.dtype) in "bik" and not is_lenient:
                raise Refusal(leaf, call.callee)
            if found and filtered and kind(found.type.dtype) in "bik":
                return call.made(None, leaf)
            if found is None:
                return (
                    call.made(None, leaf) if filtered and type(leaf.fact) is not Instance else leaf
                )
            made = Array(found.type, JAX, found.traced or call.machine.is_staging)
            return call.made(made, leaf, call.callee, label=name)

        slopes = [boxed(call, map_tree(call, slope, call.args[at], label=name)) for at in positions]
        result = call.forward(function, call.args, call.kwargs)
        value, aux = split_pair(call, result) if has_aux else (result, None)
        if children(value.fact) is not None:
            raise Refusal(value, call.callee)
        if (found := as_array(value)) and (found.type.shape or kind(found.type.dtype) in "bik"):
            raise Refusal(value, call.callee)
        gradient = call.pair(*slopes) if chosen and type(chosen.fact) is Items else slopes[0]
        if with_value:
            made = Items(tuple, [result, gradient])
        elif aux:
            made = Items(tuple, [gradient, aux])
        else:
            return gradient
        return call.made(made, call.callee)

    return transformation(name, run)


model("jax", "grad")(differentiated("grad", with_value=False))
model("jax", "value_and_grad")(differentiated("value_and_grad", with_value=True))


def _jacobian(order: int) -> Model:
    def run(call: Invocation, function: Hop, application: Invocation) -> Any:
        at = application.option(1, "argnums", 0)
        result = call.forward(function, call.args, call.kwargs)
        has_aux = application.option(None, "has_aux", False)
        if type(at) is not int or type(has_aux) is not bool:
            raise NotKnown
        value, aux = split_pair(call, result) if has_aux else (result, None)

        def slope(output: Hop, point: Hop) -> Hop:
            a, b = as_array(output), as_array(point)
            if not (a and b):
                return call.unknown(output, point)
            shape = a.type.shape + b.type.shape * order
            return call.made(
                Array(ArrayType(shape, a.type.dtype), JAX, a.traced), output, point, call.callee
            )

        made = map_tree(call, lambda y: map_tree(call, lambda x: slope(y, x), call.need(at)), value)
        return call.pair(made, aux) if aux else made

    return transformation("jacobian", run)


model("jax", "jacfwd jacrev jacobian")(_jacobian(1))
model("jax", "hessian")(_jacobian(2))


class Axis:
    """The axis that a map or a loop goes along: it slices the inputs and stacks the outputs."""

    def __init__(self, call: Invocation, name: str, filtered: bool = False) -> None:
        self.call, self.name, self.filtered = call, name, filtered
        self.size: int | None = None
        self.sized_by: Hop | None = None
        self.is_vague = False  # whether something was mapped whose size is not known
        self.is_traced = call.machine.is_staging

    def fix(self, given: Hop | None) -> None:
        if given and type(given.fact) is int:
            self.size, self.sized_by = Size(given.fact, given), given
        elif given and given.fact is not None:
            if type(given.fact) is not Unknown and (
                type(given.fact) is not Array or given.fact.traced
            ):
                raise Refusal(given)
            self.is_vague = True

    def sliced(self, tree: Hop, axes: Hop | int | None = 0) -> Hop:
        return self._by_axes(tree, axes, How.SLICED)

    def stacked(self, tree: Hop, axes: Hop | int | None = 0) -> Hop:
        return self._by_axes(tree, axes, How.STACKED)

    def _by_axes(self, tree: Hop, axes: Any, how: How) -> Hop:
        call, change = self.call, self._slice if how is How.SLICED else self._stack
        axis = axes.fact if type(axes) is Hop else axes
        if axis is None:
            return tree
        if type(axis) is int and is_known(tree.fact):
            return map_tree(call, lambda leaf: change(leaf, axis), tree, how=how, label=self.name)
        below = children(axis)
        if not below or not is_known(tree.fact):
            self.is_vague = True
            return call.unknown(tree, call.callee, label=self.name)
        shell = map_tree(call, lambda leaf, _: leaf, axes, tree)
        for key, spec in below:
            set_part(shell.fact, key, self._by_axes(subtree(call, tree, key), spec, how))
        return call.made(shell.fact, tree, call.callee, how=how, label=self.name)

    def _slice(self, leaf: Hop, axis: int) -> Hop:
        found = as_array(leaf) if is_real_array(leaf.fact) or not self.filtered else None
        if found is None:
            return leaf
        shape = list(found.type.shape)
        if not -len(shape) <= axis < len(shape):
            raise Refusal(leaf, self.call.callee)
        size = shape.pop(axis)
        if self.sized_by and size != self.size:
            raise Refusal(self.sized_by, leaf, self.call.callee, sizes=(self.size or 0, size))
        if self.sized_by is None:
            self.size, self.sized_by = size, leaf
        self.is_traced |= found.traced
        return self._made(leaf, shape, found, True)

    def _stack(self, leaf: Hop, axis: int) -> Hop:
        found = as_array(leaf) if is_real_array(leaf.fact) or not self.filtered else None
        if found is None:
            return leaf
        shape = list(found.type.shape)
        if not -len(shape) - 1 <= axis <= len(shape):
            raise Refusal(leaf, self.call.callee)
        if self.size is None:
            return self.call.unknown(leaf, self.call.callee, label=self.name)
        shape.insert(axis % (len(shape) + 1), self.size)
        return self._made(leaf, shape, found, self.is_traced)

    def _made(self, leaf: Hop, shape: list[int], like: Array, traced: bool) -> Hop:
        made = Array(ArrayType(tuple(shape), like.type.dtype), JAX, traced)
        is_new = self.sized_by and len(shape) > len(like.type.shape)
        sources = (leaf, self.call.callee, *([self.sized_by] if is_new and self.sized_by else []))
        return self.call.made(
            made, *sources, how=How.STACKED if is_new else How.SLICED, label=self.name
        )


def mapped(name: str, filtered: bool = False) -> Model:
    def run(call: Invocation, function: Hop, application: Invocation) -> Hop:
        if "static_broadcasted_argnums" in application.kwargs:
            raise NotKnown
        in_axes = application.get(1, "in_axes")
        axis = Axis(call, name, filtered)
        axis.fix(application.kwargs.get("axis_size"))
        specs: list[Any] = [in_axes or 0] * len(call.args)
        if in_axes and type(in_axes.fact) is Items:
            specs = in_axes.fact.items
            if len(specs) != len(call.args):
                raise NotKnown if call.is_open else Refusal(in_axes, call.callee)
        args = [axis.sliced(hop, spec) for hop, spec in zip(call.args, specs, strict=True)]
        kwargs = {key: axis.sliced(hop) for key, hop in call.kwargs.items()}
        result = call.forward(function, args, kwargs)
        return axis.stacked(result, application.get(2, "out_axes") or 0)

    return transformation(name, run)


model("jax", "vmap pmap")(mapped("vmap"))


@model("jax", "custom_jvp custom_vjp named_call")
def unchanged(call: Invocation) -> Hop:
    function = call.need(0, "fun")
    return call.native(
        "custom", lambda inner: inner.forward(function, inner.args, inner.kwargs), function
    )
