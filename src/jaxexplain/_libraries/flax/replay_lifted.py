"""Flax linen's lifted transformations, of a module's class or of a function that takes one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from jaxexplain._libraries.flax.replay_linen import BINDING, LINEN, Binding
from jaxexplain._libraries.parameters import Store
from jaxexplain._replay.containers import get_attribute
from jaxexplain._replay.facts import Entries, Hop, Instance, Items, NotKnown
from jaxexplain._replay.invocation import Invocation, Model, model
from jaxexplain._replay.lifting import bound
from jaxexplain._replay.models.control_flow import scanned
from jaxexplain._replay.models.transformations import Axis
from jaxexplain._values.objects import is_a, loaded

Lifted = Callable[[Invocation, Hop, Invocation], Hop]  # the call, the bound method, the application


@model(LINEN, "remat checkpoint jit")
def unchanged(call: Invocation) -> Hop:
    """A lifted class has another name, and so do its parameters."""
    call.machine.skips += 1
    return call.need(0, "target")


def _lifting(run: Lifted) -> Model:
    def apart(call: Invocation, method: Hop, application: Invocation) -> Hop:
        """Its variables may have an axis more than the module asks for, so none is compared."""
        binding = Binding(Store(call.made(Entries({}, is_open=True)), is_new=True), None, None)
        with call.machine.within(BINDING, binding):
            return run(call, method, application)

    def lift(application: Invocation) -> Hop:
        target = application.need(0, "target")
        if "methods" in application.kwargs or len(application.args) > 1:
            raise NotKnown

        application.machine.skips += 1

        def call_function(call: Invocation) -> Hop:
            method = call.made(bound(target, call.need(0)))
            return apart(call.again(call.callee, call.args[1:], call.kwargs), method, application)

        def construct(call: Invocation) -> Hop:
            made = call.forward(target, call.args, call.kwargs)
            if type(made.fact) is Instance:
                method = get_attribute(call, made, "__call__")
                lifted = call.native("lifted", lambda inner: apart(inner, method, application))
                made.fact.fields["__call__"] = lifted
            return made

        return application.native("lifted", construct if is_a(target.fact, type) else call_function)

    return lift


def _sliced(axis: Axis, given: Sequence[Hop], in_axes: Hop | None) -> list[Hop]:
    specs = (
        in_axes.fact.items if in_axes and type(in_axes.fact) is Items else [in_axes] * len(given)
    )
    if len(specs) != len(given):
        raise NotKnown
    shared = loaded(f"{LINEN}.broadcast")
    return [
        hop if spec and spec.birth.label is shared else axis.sliced(hop, spec or 0)
        for hop, spec in zip(given, specs, strict=True)
    ]


def _scan(call: Invocation, method: Hop, application: Invocation) -> Hop:
    axis = Axis(call, "nn.scan")
    axis.fix(application.kwargs.get("length"))
    items = _sliced(axis, call.args[1:], application.kwargs.get("in_axes"))
    after, output = scanned(call, "nn.scan", method, call.need(0), *items)
    return call.pair(after, axis.stacked(output, application.kwargs.get("out_axes") or 0))


def _map(call: Invocation, method: Hop, application: Invocation) -> Hop:
    axis = Axis(call, "nn.vmap")
    axis.fix(application.kwargs.get("axis_size"))
    result = call.invoke(method, *_sliced(axis, call.args, application.kwargs.get("in_axes")))
    return axis.stacked(result, application.kwargs.get("out_axes") or 0)


model(LINEN, "scan")(_lifting(_scan))
model(LINEN, "vmap")(_lifting(_map))
