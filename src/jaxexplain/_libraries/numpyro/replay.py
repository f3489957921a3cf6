"""NumPyro: distributions, plates and sites, and the inference that runs a model."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, cast

import jax

from jaxexplain._jax.shapes import by_hand
from jaxexplain._libraries.parameters import check_key
from jaxexplain._replay.arrays import operated
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Hop,
    How,
    Instance,
    Items,
    NotKnown,
    Refusal,
    is_known,
    is_real_array,
)
from jaxexplain._replay.invocation import Invocation, Model, model
from jaxexplain._replay.models.tree_functions import check_callable
from jaxexplain._replay.questions import applied, asked, encoded, fixed, listed
from jaxexplain._replay.trees import as_array

NUMPYRO, INFER = "numpyro", "numpyro.infer"
_PLATES, _LATER = "numpyro plates", "numpyro refusals"
_SETTINGS = ("progress_bar", "extra_fields", "init_params", "stable_update", "optim", "loss")
Plates = tuple[tuple[int, Hop], ...]  # the axis of each, and its size


def _plates_of(call: Invocation) -> Plates | None:
    """None if one of them is not known."""
    return cast("Plates | None", call.machine.context.get(_PLATES, ()))


@model(NUMPYRO, "plate")
def plate(call: Invocation) -> Instance:
    size, dim = call.get(2, "subsample_size") or call.need(1, "size"), call.option(3, "dim")
    size = call.need(1, "size") if size.fact is None else size
    outer: list[Plates | None] = []

    def enter(inner: Invocation) -> Hop:
        outer.append(plates := _plates_of(inner))
        is_clear = plates is not None and type(size.fact) is int and type(dim) in (int, type(None))
        taken = [axis for axis, _ in plates or ()]
        own = dim if type(dim) is int else next(at for at in range(-1, -99, -1) if at not in taken)
        inner.machine.context[_PLATES] = (*(plates or ()), (own, size)) if is_clear else None
        return (
            asked(inner, applied(by_hand.counted, encoded(size))) if is_clear else inner.unknown()
        )

    def leave(inner: Invocation) -> None:
        inner.machine.context[_PLATES] = outer.pop() if outer else None

    methods = {"__enter__": call.native("enter", enter), "__exit__": call.native("exit", leave)}
    return Instance(None, methods, is_open=True)


def _drawn(distribution: Any, axes: tuple[int, ...], sizes: tuple[int, ...]) -> jax.Array:
    """An array like a sample, without the time that a sampler takes to trace."""
    plates = ((size, *[1] * (-axis - 1)) for axis, size in zip(axes, sizes, strict=True))
    batch = jax.numpy.broadcast_shapes(distribution.batch_shape, *plates)
    dtype = int if distribution.support.is_discrete else float
    return jax.numpy.zeros((*batch, *distribution.event_shape), dtype)


@model(NUMPYRO, "sample")
def sample_site(call: Invocation) -> Hop:
    given, observed, plates = call.need(1, "fn"), call.get(2, "obs"), _plates_of(call)
    if is_known(given.fact) and type(given.fact) is not Instance:
        raise Refusal(given)
    observed = observed if observed and observed.fact is not None else None
    try:
        if plates is None or "sample_shape" in call.kwargs:
            raise NotKnown
        axes = listed(tuple, [fixed(axis) for axis, _ in plates])
        sizes = listed(tuple, [encoded(size) for _, size in plates])
        draw = asked(call, applied(_drawn, encoded(given), axes, sizes))
    except NotKnown:
        return observed if observed and is_known(observed.fact) else call.unknown()
    if observed is None:
        return draw
    try:
        if is_real_array(observed.fact):
            operated(call, operator.sub, [draw, observed])
    except Refusal as refusal:  # NumPyro finds out when the model has returned
        if type(later := call.machine.context.get(_LATER)) is list:
            later.append(refusal)
    return observed if is_known(observed.fact) else call.unknown()


@model(NUMPYRO, "param deterministic")
def recorded(call: Invocation) -> Hop:
    value = call.get(1, "value") or call.need(None, "init_value")
    found = as_array(value) if type(value.fact) in (Array, float) else None
    if found is None:
        raise NotKnown
    return call.made(Array(found.type), value, how=How.LIKE)


def _run_model(call: Invocation, function: Hop, args: Sequence[Hop], kwargs: dict[str, Hop]) -> Hop:
    later: list[Refusal] = []
    with call.machine.within(_LATER, later):
        result = call.forward(function, args, kwargs)
    if later:
        raise later[0]
    return result


def _runner(*methods: tuple[str, int], holds: int = 1) -> Model:
    """A class that is made of models, with methods that take some arguments and then theirs."""

    def construct(call: Invocation) -> Instance:
        given = [hop for hop in call.args[:holds] if is_known(hop.fact)]
        models = [
            hop.fact.fields.get("_model", hop) if type(hop.fact) is Instance else hop
            for hop in given
        ]

        def method(skipped: int, takes_key: bool) -> Model:
            def run(inner: Invocation) -> Hop:
                given = inner.kwargs | (call.kwargs if holds == 2 else {})
                kwargs = {name: hop for name, hop in given.items() if name not in _SETTINGS}
                if takes_key:
                    check_key(inner, inner.need(0, "rng_key"))
                for each in models[::-1]:
                    _run_model(inner, check_callable(each), inner.args[skipped:], kwargs)
                raise NotKnown

            return run

        fields = {
            name: call.native(name, method(skipped, name not in ("update", "evaluate")), *models)
            for name, skipped in methods
        }
        return Instance(None, fields | {"_model": models[0] if models else call.unknown()}, True)

    return construct


model(INFER, "NUTS HMC")(_runner())
model(INFER, "MCMC")(_runner(("run", 1), ("warmup", 1)))
model(INFER, "SVI")(_runner(("init", 1), ("update", 1), ("evaluate", 1), ("run", 2), holds=2))
model(INFER, "Predictive")(_runner(("__call__", 1)))


@model("numpyro.handlers", "seed")
def handled(call: Invocation) -> Hop:
    function = call.get(0, "fn")
    if function is None:
        raise NotKnown
    return call.native("handler", lambda c: c.forward(function, c.args, c.kwargs), *call.given)


@model(f"{INFER}.util", "log_density")
def log_density(call: Invocation) -> Hop:
    args, kwargs = call.need(1, "model_args").fact, call.need(2, "model_kwargs").fact
    if type(args) is Items and args.is_whole and type(kwargs) is Entries:
        _run_model(
            call, call.need(0, "model"), args.items, {str(k): v for k, v in kwargs.entries.items()}
        )
    return call.pair(asked(call, applied(jax.numpy.zeros, listed(tuple, []))), call.unknown())
