"""The line that made a layer. Keras keeps no record of it, so it is found in the source."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from jaxexplain._libraries.keras import settings_of
from jaxexplain._source import forms
from jaxexplain._source.program import calls_of_library, modules_mentioning
from jaxexplain._source.site import Site
from jaxexplain._values.callees import callee_of
from jaxexplain._values.objects import attribute, is_subclass_of


def makers_of(layers: Sequence[object], near: Site) -> list[Site | None]:
    """For each, the one call that can have made it: of its class, with no literal that differs."""
    calls = {cls: [*_calls_for(cls, near)] for cls in {*map(type, layers)}}
    fitting = [[call for call in calls[type(each)] if _fits(call, each)] for each in layers]
    return [
        _by_order(layer, [e for e, f in zip(layers, fitting, strict=True) if f == own], own)
        for layer, own in zip(layers, fitting, strict=True)
    ]


def _by_order(layer: object, alike: list[object], calls: list[Site]) -> Site | None:
    """As many layers as calls, which each ran once: Keras numbers them as they are made."""
    if len(calls) < 2:
        return next(iter(calls), None)
    numbers = [*map(_number, alike)]
    is_straight = len({call.scope for call in calls}) == 1 and not any(
        call.enclosing(ast.For, ast.While, ast.If, ast.IfExp, ast.ListComp) for call in calls
    )
    if not is_straight or len({*numbers}) != len(calls) or len(alike) != len(calls):
        return None
    in_order = sorted(calls, key=lambda call: (call.line, call.node.col_offset))
    return in_order[sorted(numbers).index(_number(layer))]


def _number(layer: object) -> int:
    name = attribute(layer, "name")
    found = re.search(r"_(\d+)$", name) if type(name) is str else None
    return int(found[1]) if found else 0


def _calls_for(cls: type, near: Site) -> Iterator[Site]:
    if is_subclass_of(cls, "keras.layers.InputLayer"):
        yield from calls_of_library(near, "keras.Input")
    # A class has several names, as MaxPool2D and MaxPooling2D, so no word picks the files.
    for module in modules_mentioning("keras", near):
        yield from (call for call in module.walk(forms.Call) if call.callee is cls)


def _fits(call: Site, layer: object) -> bool:
    callee, form, settings = callee_of(call.callee), call.form, settings_of(layer)
    if callee is None or not isinstance(form, forms.Call):
        return False
    given = [(callee.parameter(at), each) for at, each in enumerate(form.args)]
    given += [(name, each) for name, each in form.keywords.items() if name]
    return not any(_differs(each, settings[name]) for name, each in given if name in settings)


def _differs(written: Site, setting: object) -> bool:
    if written.items is not None and isinstance(setting, tuple | list):
        is_as_long = len(written.items) == len(setting)
        return not is_as_long or any(map(_differs, written.items, setting))
    is_comparable = type(written.literal) is type(setting) and type(setting) in (int, float, str)
    return is_comparable and written.literal != setting
