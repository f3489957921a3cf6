"""Haiku in a replay: a function that `transform` turns into `init` and `apply`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import jax

from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._libraries.parameters import Store, check_key, in_sequence
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Hop,
    How,
    Instance,
    Items,
    NotKnown,
    Refusal,
    Unnamed,
    is_known,
)
from jaxexplain._replay.invocation import Adapter, Invocation, adapter, model
from jaxexplain._replay.models.tree_functions import check_callable
from jaxexplain._replay.questions import applied, asked, call_of, encoded, fixed
from jaxexplain._values.objects import loaded

HAIKU = "haiku"
_RUN, _MODULE = "haiku run", "haiku module"


@dataclass
class Run:
    store: Store
    names: dict[Instance | None, Unnamed] = field(default_factory=dict)
    counts: Counter[Hashable] = field(default_factory=Counter)

    def name_of(self, call: Invocation, module: Instance | None) -> Unnamed:
        """By where it is first used, and how often before, which `init` and `apply` share."""
        if module not in self.names:
            self.counts[call.node] += 1
            self.names[module] = Unnamed((call.node, self.counts[call.node]))
        return self.names[module]


def _run_of(call: Invocation) -> Run | None:
    found = call.machine.context.get(_RUN)
    return found if type(found) is Run else None


def _in_a_transform(make: Callable[[], object]) -> object:
    results = []
    params, _ = loaded(f"{HAIKU}.transform_with_state")(lambda: results.append(make())).init(
        jax.random.key(0)
    )
    return results[0], {name: dict(each) for name, each in params.items()}


@adapter
class Modules(Adapter):
    base = "haiku.Module"

    def running(self, call: Invocation, instance: Instance, run: Callable[[], Hop]) -> Hop:
        with call.machine.within(_MODULE, instance):
            return run()

    def is_asked(self, cls: type, name: str) -> bool:
        return is_pure(cls) and name in ("__call__", "initial_state")

    def ask(self, call: Invocation, name: str) -> Hop:
        method = applied(getattr, encoded(call.need(0)), fixed(name))
        question = call_of(call.again(call.callee, call.args[1:], call.kwargs), method)
        both = asked(call, question, within=_in_a_transform)
        assert type(both.fact) is Items
        result, params = both.fact.items
        if run := _run_of(call):
            run.store.parameters(call, (run.name_of(call, call.known(0, Instance)),), params)
        return result


@model(f"{HAIKU}.BatchNorm", "__call__")
def batch_norm(call: Invocation) -> Hop:
    """Outside training it cannot be initialised, and gives the same type."""
    return Modules().ask(
        call.again(call.callee, [call.need(0), call.need(1), call.made(True)]), "__call__"
    )


def _transformed(call: Invocation, function: Hop, has_state: bool, has_key: bool) -> Instance:
    def traced(inner: Invocation, store: Store, key: Hop | None, skipped: int) -> Hop:
        if key and key.fact is not None and type(key.fact) is not int:
            check_key(inner, key)
        with inner.machine.within(_RUN, Run(store)):
            return inner.forward(function, inner.args[skipped:], inner.kwargs)

    def init(inner: Invocation) -> Hop:
        params = inner.made(Entries({}, is_open=True))
        traced(inner, Store(params, is_new=True), inner.get(0), 1)
        return inner.pair(params, inner.made(Entries({}, is_open=True))) if has_state else params

    def apply_function(inner: Invocation) -> Hop:
        held = inner.args[: 1 + has_state]
        if len(inner.args) < 1 + has_state + has_key:
            raise NotKnown
        for tree in held:
            if is_known(tree.fact) and tree.fact is not None and type(tree.fact) is not Entries:
                raise Refusal(tree)
        key = inner.args[len(held)] if has_key else None
        is_ours = type(held[0].fact) is Entries and held[0].fact.is_open
        store = Store(held[0] if is_ours else inner.unknown(), is_new=False)
        result = traced(inner, store, key, len(held) + has_key)
        return inner.pair(result, inner.made(Entries({}, is_open=True))) if has_state else result

    methods = {"init": call.native("init", init, function)}
    methods["apply"] = call.native("apply", apply_function, function)
    return Instance(None, methods, is_open=True, state=(function, has_state))


@model(HAIKU, "transform transform_with_state")
def transform(call: Invocation) -> Instance:
    has_state = call.function.__name__.endswith("state")
    return _transformed(call, check_callable(call.need(0)), has_state, has_key=True)


@model(HAIKU, "without_apply_rng")
def without_key(call: Invocation) -> Instance:
    made = call.known(0, Instance).state
    if type(made) is not tuple:
        raise NotKnown
    return _transformed(call, made[0], made[1], has_key=False)


@model(HAIKU, "get_parameter get_state")
def get_parameter(call: Invocation) -> Hop:
    given = filter(None, [call.need(1, "shape"), call.get(2, "dtype")])
    made, name = (
        asked(call, applied(jax.numpy.zeros, *map(encoded, given))),
        call.need(0, "name").fact,
    )
    run, module = _run_of(call), call.machine.context.get(_MODULE)
    if run is None or type(name) is not str or call.function.__name__ == "get_state":
        return made
    own = run.name_of(call, module if type(module) is Instance else None)
    return run.store.parameter(call, (own, name), made)


@model(HAIKU, "dropout")
def dropout(call: Invocation) -> Hop:
    check_key(call, call.need(0, "rng"))
    return call.made(call.known(2, Array, "x"), call.need(2, "x"), how=How.LIKE)


@model(HAIKU, "Sequential")
def sequence(call: Invocation) -> Instance:
    return Instance(
        loaded(f"{HAIKU}.Sequential"), {"layers": call.need(0, "layers")}, True, "layer"
    )


model(f"{HAIKU}.Sequential", "__call__")(in_sequence)
