"""Abseil's flags and ml_collections' `ConfigDict`, which many a size comes from."""

from __future__ import annotations

from typing import Any

from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.containers import get_attribute
from jaxexplain._replay.escaping import forget
from jaxexplain._replay.facts import CONSTANTS, MAPPING, Entries, Hop, How, Instance, NotKnown
from jaxexplain._replay.instances import set_field
from jaxexplain._replay.invocation import Adapter, Invocation, adapter, model
from jaxexplain._replay.lifting import lift
from jaxexplain._values.objects import attribute, loaded

FLAGS, CONFIG = "absl.flags.FLAGS", "ml_collections.ConfigDict"


def _live_flag(name: str) -> object:
    flags = attribute(loaded(FLAGS), "__flags")
    return flags.get(name, UNKNOWN) if type(flags) is dict else UNKNOWN


def _live_value(name: str) -> Any:
    return attribute(_live_flag(name), "_value")


@model("absl.flags", "DEFINE_integer DEFINE_float DEFINE_string DEFINE_bool DEFINE_enum")
def define(call: Invocation) -> Instance:
    name, default = call.known(0, str, "name"), call.need(1, "default")
    live = _live_value(name)
    flags = lift(call.machine, loaded(FLAGS), call.node, call.scope, depth=1).fact
    if type(live) not in CONSTANTS or type(flags) is not Instance or "flag_values" in call.kwargs:
        raise NotKnown
    written = attribute(_live_flag(name), "default")
    if type(written) is type(live) is type(default.fact) and written == live:
        value = call.made(default.fact, default, how=How.NAMED, label=f"--{name}")
    else:
        value = call.made(live, how=How.FLAG, label=f"--{name}")
    flags.fields[name] = value
    return Instance(None, {"value": value}, is_open=True)


@adapter
class Flags(Adapter):
    base = "absl.flags.FlagValues"

    def missing(self, call: Invocation, owner: Hop, instance: Instance, name: str) -> Hop | None:
        live = _live_value(name) if owner.birth.label is loaded(FLAGS) else UNKNOWN
        return None if live is UNKNOWN else lift(call.machine, live, call.node, call.scope)


@model("absl.app", "run")
def run_main(call: Invocation) -> None:
    call.invoke(call.need(0, "main"), call.unknown(label="argv"))


@model("ml_collections", "ConfigDict FrozenConfigDict")
def config(call: Invocation) -> Instance:
    given, cls = call.option(0, "initial_dictionary"), call.function
    assert isinstance(cls, type)
    if type(given) is Instance:
        return Instance(cls, dict(given.fields), True, given.state)
    is_whole = type(given) is Entries and not given.is_open
    fields = {
        name: call.made(config(call.again(call.callee, [hop])), hop)
        if type(hop.fact) is Entries
        else hop
        for name, hop in (given.entries if type(given) is Entries else {}).items()
        if type(name) is str
    }
    return Instance(cls, fields, is_open=True, state=MAPPING if given is None or is_whole else None)


@model(CONFIG, "__getitem__")
def config_item(call: Invocation) -> Hop:
    if type(name := call.need(1).fact) is not str:
        raise NotKnown
    return get_attribute(call, call.need(0), name)


@model(CONFIG, "__setitem__")
def set_config_item(call: Invocation) -> None:
    set_field(call, call.known(0, Instance), call.known(1, str), call.need(2))


@model(CONFIG, "lock unlock")
def same_config(call: Invocation) -> Hop:
    return call.need(0)


@model(CONFIG, "get")
def config_item_or_default(call: Invocation) -> Hop:
    if call.known(1, str) not in call.known(0, Instance).fields:
        raise NotKnown
    return config_item(call)


@model(CONFIG, "update update_from_flattened_dict __delitem__")
def update_config(call: Invocation) -> None:
    forget(call, call.known(0, Instance))


@adapter
class Configs(Adapter):
    base = CONFIG

    def missing(self, call: Invocation, owner: Hop, instance: Instance, name: str) -> Hop | None:
        """Of one that was taken from a live frame."""
        held = instance.fields.get("_fields")
        found = held.fact.entries.get(name) if held and type(held.fact) is Entries else None
        is_reference = found and type(found.fact) is Instance and "_fields" not in found.fact.fields
        return None if is_reference else found
