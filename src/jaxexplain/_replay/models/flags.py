"""argparse: each flag has its value from its `add_argument`, and from the command line."""

from __future__ import annotations

import argparse
import sys

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._replay.facts import Hop, How, Instance, NotKnown
from jaxexplain._replay.invocation import Invocation, model
from jaxexplain._replay.trees import constants_in


@model("argparse", "ArgumentParser")
def parser(call: Invocation) -> Instance:
    declared: list[Invocation] = []
    defaults: dict[str, Hop] = {}

    def declare(inner: Invocation) -> Hop:
        declared.append(inner)
        return inner.unknown()

    def parse(inner: Invocation) -> Instance:
        given = inner.get(0, "args")
        if inner.get(1, "namespace") or "fromfile_prefix_chars" in call.kwargs:
            raise NotKnown
        words = constants_in(given) if given and given.fact is not None else sys.argv[1:]
        parts = [piece for word in words if type(word) is str for piece in word.split("=", 1)]
        fields: dict[str, Hop] = {}
        for declaration in declared:
            if found := _flag(declaration, parts, defaults):
                fields[found[0]] = inner.unknown(label=found[0]) if found[0] in fields else found[1]
        return Instance(argparse.Namespace, defaults | fields, is_open=True)

    methods = {
        "add_argument": call.native("add_argument", declare),
        "set_defaults": call.native("set_defaults", lambda inner: defaults.update(inner.kwargs)),
        "parse_args": call.native("parse_args", parse),
        "parse_known_args": call.native("parse", lambda c: c.pair(c.made(parse(c)), c.unknown())),
    }
    made = Instance(None, methods, is_open=True)
    methods["add_argument_group"] = call.native("add_argument_group", lambda _: made)
    return made


def _flag(
    declaration: Invocation, words: list[str], defaults: dict[str, Hop]
) -> tuple[str, Hop] | None:
    names = [hop.fact for hop in declaration.args if type(hop.fact) is str]
    longest = next((name for name in names if name.startswith("--")), names[0] if names else "")
    field = declaration.option(None, "dest", longest.lstrip("-").replace("-", "_"))
    if not names or type(field) is not str:
        return None
    convert, action = declaration.option(None, "type", str), declaration.option(None, "action")
    default = defaults.get(field) or declaration.get(None, "default")
    is_simple = any(convert is each for each in (int, float, str)) and callable(convert)
    is_simple &= "nargs" not in declaration.kwargs and action is None
    # A flag may be cut short, joined to its value, or negated.
    given = [at for at, word in enumerate(words) if word in names]
    is_odd = any(
        word not in names
        and (
            longest.startswith(word)
            or word.startswith(tuple(names))
            or word == f"--no{longest[1:]}"
        )
        for word in words
        if word.startswith("-") and len(word) > 2
    )
    switch = {"store_true": True, "store_false": False}.get(action) if type(action) is str else None
    fact = UNKNOWN
    if is_odd or not longest.startswith("-"):
        pass
    elif given:
        value = words[given[-1] + 1 : given[-1] + 2]
        fact = attempt(convert, *value) if is_simple else UNKNOWN if switch is None else switch  # type: ignore[arg-type]
    elif default and type(default.fact) is str:
        fact = attempt(convert, default.fact) if is_simple else UNKNOWN  # type: ignore[arg-type]
    elif default:
        return field, declaration.made(default.fact, default, how=How.NAMED, label=longest)
    elif switch is not None or action is None:
        fact = None if switch is None else not switch
    if fact is UNKNOWN:
        return field, declaration.unknown()
    return field, declaration.made(fact, how=How.FLAG, label=longest)
