"""`jit`, `grad` and `vmap`. A library's filtered forms use the same, and leave non-arrays alone."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence

from jaxexplain._jax.shapes import by_hand
from jaxexplain._replay.arrays import kind
from jaxexplain._replay.escaping import forget, forget_variables
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Extent,
    Fact,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Library,
    Mapped,
    Native,
    NotKnown,
    Refusal,
    Unknown,
    class_of,
    is_known,
    is_real_array,
)
from jaxexplain._replay.invocation import Invocation, Model, model
from jaxexplain._replay.machine import Machine
from jaxexplain._replay.models.tree_functions import check_callable
from jaxexplain._replay.questions import applied, asked, encoded
from jaxexplain._replay.trees import (
    as_array,
    children,
    constants_in,
    exact_type,
    is_whole,
    like,
    map_keeping,
    map_tree,
    retraced,
    subtree,
)
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.trees import Key

Runner = Callable[[Invocation, Hop, Invocation], Fact | Hop]
"""Takes the call of the transformed function, the function, and the call that transformed it."""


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

        def transformed(call: Invocation) -> Fact | Hop:
            if call.is_open:
                raise NotKnown
            return run(call, function, application)

        return application.native(name, transformed, function, *options)

    return apply


@contextlib.contextmanager
def staging(machine: Machine) -> Iterator[None]:
    outer, machine.is_staging = machine.is_staging, True
    try:
        yield
    finally:
        machine.is_staging = outer


def parameters_of(fact: Fact) -> list[str]:
    if type(fact) is Native and fact.held:
        skipped = len(fact.held) - 1 if fact.name == "method" else 0
        return parameters_of(fact.held[0].fact)[skipped:] if fact.name != "partial" else []
    if type(fact) is not Function:
        return []
    return [each.arg for each in (*fact.node.args.posonlyargs, *fact.node.args.args)]


def jitted(
    name: str, filtered: bool = False, is_shared: Callable[[Fact], bool] | None = None
) -> Model:
    """What `is_shared` goes in as the same object, whose changes the library carries out."""

    def compiled(call: Invocation, function: Hop, application: Invocation) -> Hop:
        options = [application.kwargs.get(k) for k in ("static_argnums", "static_argnames")]
        static = {*constants_in(options[0]), *constants_in(options[1])}
        static |= {at + len(call.args) for at in static if type(at) is int and at < 0}
        for position, parameter in enumerate(parameters_of(function.fact)):
            static |= {position, parameter} if static & {position, parameter} else set()

        def taken(key: int | str, hop: Hop) -> Hop:
            if key not in static:
                return retraced(call, hop, name, True, filtered, is_shared)
            if is_real_array(hop.fact) or any(class_of(hop.fact) is cls for cls in (list, dict)):
                raise Refusal(hop, *filter(None, options))
            return hop

        args = [taken(position, hop) for position, hop in enumerate(call.args)]
        kwargs = {key: taken(key, hop) for key, hop in call.kwargs.items()}
        # JAX traces once for each type of the arguments, so a later round cannot be what failed.
        key = (application, call.node, *kwargs, exact_type([*args, *kwargs.values()]))
        if result := call.machine.traces.get(key):
            call.machine.follower.pass_over(call.node, call.scope)
        else:
            result = traced(call, function, args, kwargs)
            call.machine.traces |= {} if key[-1] is None else {key: result}
        return retraced(call, result, name, call.machine.is_staging, filtered, is_shared)

    return transformation(name, compiled)


def traced(call: Invocation, function: Hop, args: Sequence[Hop], kwargs: dict[str, Hop]) -> Hop:
    """JAX runs the Python of a traced function once, twice, or not at all if it has it cached."""
    start = call.machine.journal.now
    with staging(call.machine):
        result = call.forward(check_callable(function), args, kwargs)
    for location in call.machine.journal.since(start):
        if isinstance(location, tuple):
            forget_variables(call, location[0], [location[1]])
        elif (
            type(location) is Items
            or (type(location) is Entries and not location.is_open)
            or (type(location) is Instance and not location.is_open)
        ):
            forget(call, location)
    return result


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
    def run(call: Invocation, function: Hop, application: Invocation) -> Hop:
        chosen, has_aux = application.get(1, "argnums"), application.option(2, "has_aux", False)
        is_lenient = filtered or application.option(None, "allow_int", False) is not False
        positions = [at for at in (constants_in(chosen) if chosen else (0,)) if type(at) is int]
        if type(has_aux) is not bool or not positions or "holomorphic" in application.kwargs:
            raise NotKnown
        if any(not -len(call.args) <= at < len(call.args) for at in positions):
            raise Refusal(call.callee)

        def primal(leaf: Hop) -> Hop:
            is_number = type(leaf.fact) is float and not filtered
            found = as_array(leaf) if is_real_array(leaf.fact) or is_number else None
            if found is None or (kind(found.type.dtype) != "f" and filtered):
                return leaf
            made = Array(found.type, Library.JAX, found.traced)
            return call.made(made, leaf, call.callee, how=How.TRACED, label=name)

        def slope(leaf: Hop) -> Hop:
            found = as_array(leaf) if is_real_array(leaf.fact) or not filtered else None
            if found and kind(found.type.dtype) in "bik":
                if not is_lenient:
                    raise Refusal(leaf, call.callee)
                return call.made(None, leaf) if filtered else call.unknown(leaf)
            if found is None:
                is_kept = not filtered or type(leaf.fact) in (Instance, Unknown)
                return leaf if is_kept else call.made(None, leaf)
            made = Array(found.type, Library.JAX, found.traced or call.machine.is_staging)
            return call.made(made, leaf, call.callee, how=How.LIKE, label=name)

        slopes = [boxed(call, map_tree(call, slope, call.args[at], label=name)) for at in positions]
        given = [
            map_keeping(call, primal, hop, How.TRACED, name) if at in positions else hop
            for at, hop in enumerate(call.args)
        ]
        result = call.forward(function, given, call.kwargs)
        value, aux = split_pair(call, result) if has_aux else (result, None)
        if children(value.fact) is not None:
            raise Refusal(value, call.callee)
        if (found := as_array(value)) and (found.type.shape or kind(found.type.dtype) in "bik"):
            raise Refusal(value, call.callee)
        aux = aux and map_keeping(call, lambda leaf: leaf, aux, How.TRACED, name)  # sorts its keys
        gradient = call.pair(*slopes) if chosen and type(chosen.fact) is Items else slopes[0]
        if with_value:
            value = value if is_real_array(value.fact) else call.unknown(value)
            return call.pair(call.pair(value, aux) if aux else value, gradient)
        return call.pair(gradient, aux) if aux else gradient

    return transformation(name, run)


model("jax", "grad")(differentiated("grad", with_value=False))
model("jax", "value_and_grad")(differentiated("value_and_grad", with_value=True))


def _jacobian(order: int) -> Model:
    def run(call: Invocation, function: Hop, application: Invocation) -> Hop:
        at, has_aux = application.option(1, "argnums", 0), application.option(2, "has_aux", False)
        if type(at) is not int or type(has_aux) is not bool or not 0 <= at < len(call.args):
            raise NotKnown
        given = [*call.args]
        given[at] = retraced(call, given[at], "jacobian", False)
        result = call.forward(function, given, call.kwargs)
        value, aux = split_pair(call, result) if has_aux else (result, None)

        def slopes(tree: Hop) -> Hop:
            return map_tree(call, lambda y: map_tree(call, lambda x: slope(y, x), given[at]), tree)

        def slope(output: Hop, point: Hop) -> Hop:
            a, b = as_array(output), as_array(point)
            if not (a and b) or a.type.dtype != b.type.dtype:
                return call.unknown(output, point)
            return asked(
                call,
                applied(by_hand.outer, *map(encoded, (call.made(a, output, how=How.LIKE), point))),
            )

        made = slopes(slopes(value)) if order == 2 else slopes(value)
        return call.pair(made, aux) if aux else made

    return transformation("jacobian", run)


model("jax", "jacfwd jacrev jacobian")(_jacobian(1))
model("jax", "hessian")(_jacobian(2))


class Axis:
    """The axis that a map or a loop goes along: it slices the inputs and stacks the outputs."""

    def __init__(self, call: Invocation, name: str, filtered: bool = False) -> None:
        self.call, self.name, self.filtered = call, name, filtered
        self.size: int | None = None
        self.sized_by: Extent | None = None
        self.is_vague = False  # whether something was mapped whose size is not known
        self.is_traced = call.machine.is_staging

    def fix(self, given: Hop | None) -> None:
        if given and type(given.fact) is int:
            self.size, self.sized_by = given.fact, Extent(given)
        elif given and given.fact is not None:
            if is_known(given.fact) and (type(given.fact) is not Array or given.fact.traced):
                raise Refusal(given)
            self.is_vague = True

    def sliced(self, tree: Hop, axes: Hop | int | None = 0) -> Hop:
        return self._by_axes(tree, axes, How.SLICED)

    def stacked(self, tree: Hop, axes: Hop | int | None = 0) -> Hop:
        return self._by_axes(tree, axes, How.STACKED)

    def _by_axes(self, tree: Hop, axes: Hop | int | None, how: How) -> Hop:
        call, change = self.call, self._slice if how is How.SLICED else self._stack
        axis = axes.fact if isinstance(axes, Hop) else axes
        if axis is None:
            return tree
        if type(axis) is int and is_known(tree.fact):
            self.is_vague |= not is_whole(tree.fact)
            label = Mapped(self.name, axis)
            return map_tree(call, lambda leaf: change(leaf, axis), tree, how=how, label=label)
        below = children(axis)
        if not below or not is_known(tree.fact) or not isinstance(axes, Hop):
            self.is_vague = True
            return call.unknown(tree, call.callee, label=self.name)
        map_tree(call, lambda leaf, _: leaf, axes, tree)
        mapped = {key: self._by_axes(subtree(call, tree, key), spec, how) for key, spec in below}
        label = Mapped(self.name, 0)
        return call.made(like(tree.fact, mapped), tree, call.callee, how=how, label=label)

    def _slice(self, leaf: Hop, axis: int) -> Hop:
        found = as_array(leaf) if is_real_array(leaf.fact) or not self.filtered else None
        if found is None:
            return self._other(leaf, axis, How.SLICED)
        shape = list(found.type.shape)
        if not -len(shape) <= axis < len(shape):
            raise Refusal(leaf, self.call.callee)
        own = Extent(leaf, axis % len(shape))
        size = shape.pop(axis)
        if self.sized_by and size != self.size:
            raise Refusal(self.sized_by.hop, leaf, self.call.callee, sizes=(self.sized_by, own))
        self.size, self.sized_by = size, self.sized_by or own
        self.is_traced |= found.traced
        return self._made(leaf, shape, found, How.SLICED, own.axis or 0)

    def _stack(self, leaf: Hop, axis: int) -> Hop:
        found = as_array(leaf) if is_real_array(leaf.fact) or not self.filtered else None
        if found is None:
            return self._other(leaf, axis, How.STACKED)
        shape = list(found.type.shape)
        if not -len(shape) - 1 <= axis <= len(shape):
            raise Refusal(leaf, self.call.callee)
        if self.size is None:
            return self.call.unknown(leaf, self.call.callee, label=self.name)
        shape.insert(at := axis % (len(shape) + 1), self.size)
        return self._made(leaf, shape, found, How.STACKED, at)

    def _other(self, leaf: Hop, axis: int, how: How) -> Hop:
        """A leaf that is no array. A library's object may have arrays in it."""
        fact = leaf.fact
        if type(fact) is not Instance and type(fact) is not Unknown:
            return leaf
        recipe = fact.recipe if type(fact) is Instance and axis == 0 else None
        batch = None
        if recipe and how is How.STACKED and self.size is not None:
            batch = (self.size, *recipe.batch)
        elif recipe and how is How.SLICED and recipe.batch:
            self.size, batch = self.size or recipe.batch[0], recipe.batch[1:]
        if recipe is None or batch is None:
            return self.call.unknown(leaf, self.call.callee, label=self.name)
        made = Instance(class_of(fact), {}, True, recipe=recipe._replace(batch=batch))
        return self.call.made(made, leaf, how=how, label=Mapped(self.name, 0))

    def _made(self, leaf: Hop, shape: list[int], like: Array, how: How, axis: int) -> Hop:
        found = ArrayType(tuple(shape), like.type.dtype, like.type.weak)
        made = Array(found, Library.JAX, how is How.SLICED or self.is_traced)
        label = Mapped(self.name, axis, self.sized_by)
        return self.call.made(made, leaf, self.call.callee, how=how, label=label)


def mapped(name: str, filtered: bool = False) -> Model:
    def run(call: Invocation, function: Hop, application: Invocation) -> Hop:
        if "static_broadcasted_argnums" in application.kwargs:
            raise NotKnown
        in_axes, axis = application.get(1, "in_axes"), Axis(call, name, filtered)
        axis.fix(application.kwargs.get("axis_size"))
        specs: Sequence[Hop | int] = [in_axes or 0] * len(call.args)
        if in_axes and type(in_axes.fact) is Items and in_axes.fact.is_whole:
            specs = in_axes.fact.items
            if len(specs) != len(call.args):
                raise Refusal(in_axes, call.callee)
        args = [axis.sliced(hop, spec) for hop, spec in zip(call.args, specs, strict=True)]
        kwargs = {key: axis.sliced(hop) for key, hop in call.kwargs.items()}
        result = call.forward(function, args, kwargs)
        return axis.stacked(result, application.get(2, "out_axes") or 0)

    return transformation(name, run)


model("jax", "vmap")(mapped("vmap"))


@model("jax", "pmap")
def parallel(call: Invocation) -> Fact | Hop:
    if call.args[1:]:  # the name of the axis, where `vmap` has `in_axes`
        call = call.again(call.callee, call.args[:1], call.kwargs)
    return mapped("pmap")(call)


@model("jax", "custom_jvp custom_vjp named_call")
def unchanged(call: Invocation) -> Hop:
    function = call.need(0, "fun")
    return call.native(
        "custom", lambda inner: inner.forward(function, inner.args, inner.kwargs), function
    )
