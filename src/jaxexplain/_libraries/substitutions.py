"""A call of NumPy, SciPy or `math`, rewritten as the call of JAX that gives the same."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, add_argument, replace, replace_operand
from jaxexplain._edits.overlaps import apart
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._libraries.counterparts import (
    SEQUENCES,
    SETTINGS,
    Counterpart,
    Parameter,
    counterpart_of,
    resolve,
)
from jaxexplain._libraries.substitution_operands import holds_floats, is_sequence, settled_value
from jaxexplain._origins.dependence import is_traced
from jaxexplain._source import forms
from jaxexplain._source.imports import called_name
from jaxexplain._source.operands import assigned, is_declared_shared, is_inside
from jaxexplain._source.site import Site

_CONVERT = ref("jax.numpy.asarray")
_TAKE_LISTS = ("jax.numpy.array", "jax.numpy.asarray")


@dataclass(frozen=True)
class Substitution:
    call: Site
    counterpart: Counterpart
    given: dict[str, Site]  # by the name of the parameter

    @staticmethod
    def of(call: Site) -> Substitution | None:
        """None unless the function was compared with its twin, with arguments like these."""
        counterpart = counterpart_of(called_name(call))
        given = _bound(call, counterpart.parameters) if counterpart else None
        if counterpart is None or given is None:
            return None
        found = Substitution(call, counterpart, given)
        can_keep_result = not counterpart.is_in_place or found.changed is not None
        return found if can_keep_result and found._is_accepted() else None

    @property
    def twin(self) -> str:
        base = self.given["base"].text if "base" in self.given else ""
        return self.counterpart.twin + base * (base in ("2", "10"))

    @property
    def changed(self) -> Site | None:
        """The variable that it changes in place, if the function has made that array itself."""
        array = self.call.argument(0)
        if not (self.counterpart.is_in_place and array and self.call.parent.is_a(forms.Evaluation)):
            return None
        made = assigned(array)
        is_own = made and made.called and made.scope == array.scope
        return array if is_own and not is_declared_shared(array) else None

    def edit(self, inner: Sequence[Edit] = ()) -> Edit:
        """`inner` are edits to its arguments, which this one takes in."""
        texts = {name: self._argument(name, site, inner) for name, site in self.given.items()}
        twin, call = ref(self.twin), self.call
        if "base" in texts and self.twin == self.counterpart.twin:
            return replace_operand(call, f"{twin}({texts['x']}) / {twin}({texts['base']})")
        if "base" in texts:
            return replace(call, f"{twin}({texts['x']})")
        edits = [replace(call.called or call, twin)]
        for name, site in self.given.items():
            if name == "kind":  # a stable order is one that any kind of sort may give
                edits.append(replace(site.parent, "stable=True"))
            elif site.parent.is_a(forms.Keyword) and name in self.counterpart.keywords:
                keyword = self.counterpart.keywords[name]
                edits.append(replace(site.parent, f"{keyword}={texts[name]}"))
            else:
                edits.append(replace(site, texts[name]))
        if self.counterpart.added:
            edits.append(add_argument(call, self.counterpart.added))
        target = f"{self.changed.text} = " if self.changed else ""
        return replace(call, target + _edited(call, edits) + self.counterpart.suffix)

    def _argument(self, name: str, site: Site, inner: Sequence[Edit]) -> str:
        if name in SEQUENCES:
            lists = filter(is_sequence, site.items or ())
            wrapped = [replace(each, f"{_CONVERT}({_edited(each, inner)})") for each in lists]
            return _edited(site, [*wrapped, *inner])
        text = _edited(site, inner)
        cast = self.counterpart.cast if site == self.call.argument(0) else None
        if cast and not (cast == "float" and holds_floats(site)):
            return f"{_CONVERT}({text}, {cast})"
        is_refused = name not in SETTINGS and self.twin not in _TAKE_LISTS and is_sequence(site)
        return f"{_CONVERT}({text})" if is_refused else text

    def _is_accepted(self) -> bool:
        """Whether the twin takes these arguments, in the installed release of JAX."""
        form, renamed = self.call.form, {"kind": "stable", **self.counterpart.keywords}
        signature = attempt(inspect.signature, resolve(self.twin))
        if signature is UNKNOWN or "base" in self.given or not isinstance(form, forms.Call):
            return True
        keywords = {renamed.get(name, name): None for name in filter(None, form.keywords)}
        return attempt(lambda: signature.bind(*form.args, **keywords)) is not UNKNOWN


def edits_for(substitutions: Sequence[Substitution]) -> list[Edit]:
    """Calls may be arguments of each other."""
    edits: list[Edit] = []
    for each in sorted(substitutions, key=lambda each: len(each.call.text)):
        edits.append(each.edit([edit for edit in edits if is_inside(edit.site, each.call)]))
    return apart(edits)


def _bound(call: Site, parameters: list[Parameter]) -> dict[str, Site] | None:
    form = call.form
    positional = [each.name for each in parameters if each.is_positional]
    if not isinstance(form, forms.Call) or len(form.args) > len(positional):
        return None
    if not form.keywords.keys() <= {each.name for each in parameters if each.is_keyword}:
        return None
    given = dict(zip(positional, form.args, strict=False))
    given |= {name: site for name, site in form.keywords.items() if name}
    fits = (_fits(given[p.name], p) if p.name in given else not p.is_required for p in parameters)
    return given if all(fits) else None


def _fits(argument: Site, parameter: Parameter) -> bool:
    match argument.form:
        case forms.Starred() | forms.Comprehension(None):
            return False
    value = settled_value(argument)
    if parameter.choices:
        return type(value) in (str, int) and str(value) in parameter.choices
    if parameter.name == "dtype" and (value is object or value is str or value is np.object_):
        return False
    return parameter.name not in SETTINGS or not is_traced(argument)


def _edited(site: Site, edits: Sequence[Edit]) -> str:
    """Its text, with the outermost of those edits that lie in it."""
    whole = replace(site, "")
    text, done = "", whole.start
    for edit in apart(e for e in edits if whole.start <= e.start and e.end <= whole.end):
        text, done = text + site.source.text[done : edit.start] + edit.text, edit.end
    return text + site.source.text[done : whole.end]
