"""`jax.example_libraries.optimizers`, whose state holds the parameters."""

from __future__ import annotations

from jaxexplain._replay.facts import Hop, Instance, NotKnown, Refusal, is_known
from jaxexplain._replay.invocation import Invocation, Model, model
from jaxexplain._replay.trees import map_tree, retraced
from jaxexplain._values.objects import is_subclass_of, loaded

OPTIMIZERS = "jax.example_libraries.optimizers"
_PACKED = "packed parameters"


def _parameters_in(state: Hop) -> Hop:
    fact = state.fact
    if type(fact) is Instance and fact.state == _PACKED:
        return fact.fields["_params"]
    cls = fact.cls if type(fact) is Instance else None
    if is_known(fact) and not (
        cls is not None and is_subclass_of(cls, f"{OPTIMIZERS}.OptimizerState")
    ):
        raise Refusal(state)
    raise NotKnown


def _init(call: Invocation) -> Instance:
    return Instance(None, {"_params": call.need(0)}, is_open=True, state=_PACKED)


def _update(call: Invocation) -> Hop:
    state = call.need(2, "opt_state")
    map_tree(call, lambda leaf, _: leaf, call.need(1, "grad_tree"), _parameters_in(state))
    return call.made(state.fact, state)


def _get_params(call: Invocation) -> Hop:
    return retraced(call, _parameters_in(call.need(0)), "", call.machine.is_staging, True)


@model(OPTIMIZERS, "sgd momentum nesterov adagrad rmsprop rmsprop_momentum adam adamax sm3")
def optimiser(call: Invocation) -> Instance:
    runs: dict[str, Model] = {"init_fn": _init, "update_fn": _update, "params_fn": _get_params}
    fields = {name: call.native(name, run) for name, run in runs.items()}
    return Instance(loaded(f"{OPTIMIZERS}.Optimizer"), fields)
