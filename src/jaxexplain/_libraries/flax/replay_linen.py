"""Flax linen in a replay: modules that `init` and `apply` bind to variables; the train state."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import jax

from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._libraries.optax.replay import apply_updates
from jaxexplain._libraries.parameters import Path, Store, check_key, setting
from jaxexplain._replay.containers import get_attribute
from jaxexplain._replay.facts import (
    VARIABLE,
    Entries,
    Fact,
    Hop,
    How,
    Instance,
    Items,
    Native,
    NotKnown,
    Refusal,
    Unnamed,
    is_known,
    part,
)
from jaxexplain._replay.instances import construct, declared_field, member, replaced
from jaxexplain._replay.invocation import Adapter, Invocation, Model, adapter, model
from jaxexplain._replay.operators import operate
from jaxexplain._replay.questions import any_key, applied, asked, encoded, fixed, keywords_of
from jaxexplain._replay.trees import constants_in
from jaxexplain._values.objects import class_attribute, is_subclass_of, loaded
from jaxexplain._values.records import declared_fields
from jaxexplain._values.trees import Key

LINEN, MODULE = "flax.linen", "flax.linen.Module"
BINDING, _PARENT = "linen binding", "linen parent"


@dataclass
class Binding:
    store: Store
    rngs: Hop | None
    mutable: Hop | None


@dataclass(eq=False)
class Bound:
    """Where a bound module's variables are."""

    path: Path
    children: Counter[Hashable] = field(default_factory=Counter)
    is_set_up: bool = False
    is_running: bool = False
    certainty: tuple[int, int] = (0, 0)  # of the machine, when the module began to run

    def name_for(self, call: Invocation, cls: type) -> Hashable:
        """Flax counts the modules of each class, which the replay can only if it has seen all."""
        is_counted = self.certainty == (call.machine.skips, call.machine.doubt)
        counted = cls.__name__ if is_counted else call.node
        self.children[counted] += 1
        count = self.children[counted] - 1
        return f"{counted}_{count}" if is_counted else Unnamed((counted, count))


def as_module(fact: Fact) -> Instance | None:
    is_one = type(fact) is Instance and fact.cls is not None and is_subclass_of(fact.cls, MODULE)
    return fact if type(fact) is Instance and is_one else None


def binding_of(call: Invocation) -> Binding | None:
    found = call.machine.context.get(BINDING)
    return found if type(found) is Binding else None


@adapter
class Modules(Adapter):
    base, package = MODULE, "flax"

    def unlisted(self, function: object) -> Model | None:
        is_module = isinstance(function, type) and is_subclass_of(function, MODULE)
        return construct if is_module else None

    def constructed(self, call: Invocation, instance: Instance) -> None:
        parent, name = call.machine.context.get(_PARENT), setting(call, instance, "name").fact
        if type(parent) is Bound and parent.is_set_up and instance.cls is not None:
            own = name if type(name) is str else parent.name_for(call, instance.cls)
            is_sure = type(name) is str or name is None
            instance.state = Bound((*parent.path, own if is_sure else Unnamed(own)))
        for bookkeeping in ("name", "parent"):
            instance.fields.pop(bookkeeping, None)

    def running(self, call: Invocation, instance: Instance, run: Callable[[], Hop]) -> Hop:
        bound = instance.state
        if type(bound) is not Bound or bound.is_running:
            return run()
        bound.is_running = True
        bound.children.clear()
        with call.machine.within(_PARENT, bound):
            try:
                _set_up(call, call.made(instance), instance)
                bound.certainty = call.machine.skips, call.machine.doubt
                return run()
            finally:
                bound.is_running = False

    def missing(self, call: Invocation, owner: Hop, instance: Instance, name: str) -> Hop | None:
        with call.machine.within(_PARENT, instance.state):
            _set_up(call, owner, instance)
        return instance.fields.get(name)

    def is_asked(self, cls: type, name: str) -> bool:
        own = next((base for base in cls.__mro__ if name in vars(base)), None)
        return is_pure(cls) and is_pure(own) and callable(class_attribute(cls, name))

    def ask(self, call: Invocation, name: str) -> Hop:
        """A layer is initialised for this input, and its variables are held against the stored."""
        layer = call.known(0, Instance)
        assert layer.cls is not None
        defaults = {each.name: each.default for each in declared_fields(layer.cls)}
        settings = {
            name: hop
            for name, hop in layer.fields.items()
            if name in defaults.keys() - {"parent", "name"}
            if name.endswith("_init") or not _is_default(hop, defaults[name])
        }
        made = applied(layer.cls, **keywords_of(settings), parent=fixed(None))._replace(
            hop=call.args[0]
        )
        given = [
            any_key() if name == "initialize_carry" and at == 0 else encoded(hop)
            for at, hop in enumerate(call.args[1:])
        ]
        both = asked(
            call, applied(_initialised, made, fixed(name), *given, **keywords_of(call.kwargs))
        )
        assert type(both.fact) is Items
        result, variables = both.fact.items
        binding = binding_of(call)
        if binding and type(layer.state) is Bound and type(variables.fact) is Entries:
            for collection, held in variables.fact.entries.items():
                binding.store.parameters(call, (collection, *layer.state.path), held)
        return result


def _is_default(hop: Hop, default: object) -> bool:
    birth = hop.birth
    return birth.how is How.SEEN and (birth.fact is default or birth.label is default)


def _initialised(layer: Any, method: str, *args: object, **kwargs: object) -> tuple[object, object]:
    keys = dict.fromkeys(("params", "dropout", "carry"), jax.random.key(0))
    result, variables = layer.init_with_output(keys, *args, method=method, **kwargs)
    return result, loaded("flax.core.unfreeze")(variables)


def _set_up(call: Invocation, module: Hop, instance: Instance) -> None:
    bound = instance.state
    if type(bound) is not Bound or bound.is_set_up or instance.cls is None:
        return
    if written := member(call, instance.cls, "setup", users_only=True):
        with call.machine.beforehand():  # Flax runs it at the first use, on whichever path
            call.invoke(written, module)
    bound.is_set_up = True
    for name, hop in instance.fields.items():
        held = hop.fact.items if type(hop.fact) is Items else []
        for label, child in [(name, hop), *((f"{name}_{i}", c) for i, c in enumerate(held))]:
            if (inner := as_module(child.fact)) and inner.state is None:
                inner.state = Bound((*bound.path, label))


def _run_bound(call: Invocation, binding: Binding) -> Hop:
    """Call a fresh copy of the module, with the arguments after the variables or the keys."""
    original = as_module(call.args[0].fact)
    if original is None or call.is_open or "capture_intermediates" in call.kwargs:
        raise NotKnown
    fresh = _unbound(call, original)
    fresh.state = Bound(())
    module = call.made(fresh, call.args[0], how=How.READ)
    kwargs = {k: hop for k, hop in call.kwargs.items() if k not in ("rngs", "mutable", "method")}
    method = call.kwargs.get("method") or call.made("__call__")
    with call.machine.within(BINDING, binding), call.machine.within(_PARENT, fresh.state):
        _set_up(call, module, fresh)
        if type(method.fact) is Native and method.fact.name == "method":
            method = method.fact.held[0]
        if type(method.fact) is str:
            return call.forward(get_attribute(call, module, method.fact), call.args[2:], kwargs)
        run = partial(call.forward, method, [module, *call.args[2:]], kwargs)
        return Modules().running(call, fresh, run)


def _unbound(call: Invocation, module: Instance) -> Instance:
    """With copies of the modules that it was given, which are bound anew each time."""
    fields = {
        name: call.made(_unbound(call, inner), hop, how=How.READ)
        if (inner := as_module(hop.fact))
        else hop
        for name, hop in module.fields.items()
        if name not in ("parent", "scope")
    }
    return Instance(module.cls, fields, is_open=True)


@model(MODULE, "init")
def init(call: Invocation) -> Hop:
    keys = call.need(1, "rngs")
    for key in keys.fact.entries.values() if type(keys.fact) is Entries else [keys]:
        check_key(call, key)
    variables = call.made(Entries({}, is_open=True))
    _run_bound(call, Binding(Store(variables, is_new=True), None, None))
    return variables


def _lacks_collections(variables: Fact) -> bool:
    """What is under 'params', given in place of the whole."""
    if type(variables) is not Entries or "params" in variables.entries:
        return False
    inner = [hop.fact for hop in variables.entries.values()]
    names = {name for fact in inner if type(fact) is Entries for name in fact.entries}
    return not {"kernel", "embedding"}.isdisjoint({*names, *variables.entries})


def _is_wrapped_twice(variables: Fact) -> bool:
    params = part(variables, Key("params"))
    return params is not None and part(params.fact, Key("params")) is not None


@model(MODULE, "apply")
def apply_module(call: Invocation) -> Hop:
    variables, mutable = call.need(1, "variables"), call.kwargs.get("mutable")
    if is_known(variables.fact) and type(variables.fact) is not Entries:
        raise Refusal(variables)
    if _lacks_collections(variables.fact) or _is_wrapped_twice(variables.fact):
        raise Refusal(variables)
    result = _run_bound(call, Binding(Store(variables, False), call.kwargs.get("rngs"), mutable))
    if mutable is None or mutable.fact is False:
        return result
    held = variables.fact.entries if type(variables.fact) is Entries else {}
    changed: dict[Hashable, Hop] = {
        name: held[name] for name in constants_in(mutable) if name in held
    }
    return call.pair(result, call.made(Entries(changed, is_open=True), variables))


@model(LINEN, "apply")
def applied_function(call: Invocation) -> Hop:
    function, module = call.need(0, "fn"), call.need(1, "module")

    def run(later: Invocation) -> Hop:
        kwargs = call.kwargs | later.kwargs | {"method": function}
        return apply_module(later.again(later.callee, [module, *later.args], kwargs))

    return call.native("apply", run, function, module)


@model(MODULE, "param")
def param(call: Invocation) -> Hop:
    name, initialiser = call.need(1, "name").fact, call.need(2, "init_fn")
    made = call.invoke(initialiser, asked(call, any_key()), *call.args[3:])
    binding, bound = binding_of(call), call.known(0, Instance).state
    if binding is None or type(bound) is not Bound or type(name) is not str:
        return made
    return binding.store.parameter(call, ("params", *bound.path, name), made)


@model(MODULE, "variable")
def variable(call: Invocation) -> Hop:
    """It is taken for the array in it."""
    made = call.invoke(call.need(3, "init_fn"), *call.args[4:])
    return call.made(made.fact, made, how=How.READ, label=VARIABLE)


@model(MODULE, "make_rng")
def new_key(call: Invocation) -> Hop:
    return call.unknown(call.callee)


@model("flax.core", "freeze unfreeze")
def same_variables(call: Invocation) -> Hop:
    def copied(hop: Hop) -> Hop:
        if type(hop.fact) is not Entries:
            return hop
        inside = {key: copied(each) for key, each in hop.fact.entries.items()}
        return call.made(Entries(inside, is_open=True), hop, how=How.LIKE)

    call.known(0, Entries)
    return copied(call.need(0))


model(LINEN, "compact nowrap")(lambda call: call.need(0))
model("flax.struct", "field")(declared_field)

_TRAIN_STATE = "flax.training.train_state.TrainState"


@model(f"{_TRAIN_STATE}.create", "__func__")
def create_state(call: Invocation) -> Hop:
    optimiser = get_attribute(call, call.need(None, "tx"), "init")
    own = {"step": call.made(0), "opt_state": call.invoke(optimiser, call.need(None, "params"))}
    return construct(call.again(call.args[0], call.args[1:], own | call.kwargs))


@model(_TRAIN_STATE, "apply_gradients")
def apply_gradients(call: Invocation) -> Hop:
    state, grads = call.args[0], call.need(None, "grads")
    params, held, optimiser = (get_attribute(call, state, n) for n in ("params", "opt_state", "tx"))
    call.invoke(get_attribute(call, optimiser, "update"), grads, held, params)
    changes = {name: hop for name, hop in call.kwargs.items() if name != "grads"}
    changes["params"] = apply_updates(call.again(call.callee, [params, grads]))
    changes["step"] = operate(call, ast.Add(), get_attribute(call, state, "step"), call.made(1))
    return replaced(call.again(call.callee, [state], changes))
