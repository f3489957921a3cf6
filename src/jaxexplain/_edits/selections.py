"""An `if` that only chooses between values, rewritten to compute both and select one."""

from __future__ import annotations

import io
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, indentation, item, newline, replace
from jaxexplain._edits.predicates import operand, predicate
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._origins.dependence import is_traced
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.conditions import test_of
from jaxexplain._source.operands import attribute_name
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type, is_number
from jaxexplain._values.objects import is_a
from jaxexplain._values.trees import is_node

_SINGULAR = ("sqrt", "log", "log1p", "log2", "log10", "norm", "arccos", "arcsin", "power")
_GIVE_TREES = ("replace", "_replace", "tree_map", "apply_updates")


class _UnfitError(Exception):
    """The code does more than choose a value."""


@dataclass(frozen=True)
class _Value:
    parts: tuple[str, ...]  # several for a tuple
    is_tree: bool = False

    @property
    def text(self) -> str:
        return self.parts[0] if len(self.parts) == 1 else f"({', '.join(self.parts)})"


class Selection:
    """Rewrites one `if` statement or expression. `lazy` asks for `lax.cond`."""

    def __init__(self, site: Site, lazy: bool = False) -> None:
        self.site, self.lazy = site, lazy
        self.uses_cond = False

    def edit(self) -> Edit | None:
        site, statements = self.site, _covered_by(self.site)
        try:
            if site.is_a(forms.Conditional):
                return replace(site, self._value(site).text)
            if any(site.walk(forms.Return)):
                lines, value = self._returned(statements)
                lines.append(f"return {', '.join(value.parts)}")
            else:
                lines = self._assignments()
        except _UnfitError:
            return None
        start, end = site.source.extent(site.node)[0], site.source.extent(statements[-1].node)[1]
        lines = _comments(site.source.text[start:end]) + lines
        return Edit(site, start, end, (newline(site.source) + indentation(site)).join(lines))

    def _choose(self, test: str, yes: _Value, no: _Value) -> _Value:
        if self.lazy or yes.is_tree or no.is_tree or len(yes.parts) != len(no.parts):
            self.uses_cond = True
            code = f"{ref('jax.lax.cond')}({test}, lambda: {yes.text}, lambda: {no.text})"
            return _Value((code,), True)
        pairs, where = zip(yes.parts, no.parts, strict=True), ref("jax.numpy.where")
        return _Value(tuple(a if a == b else f"{where}({test}, {a}, {b})" for a, b in pairs))

    def _value(self, site: Site) -> _Value:
        match site.form:
            case forms.Conditional(test, yes, no) if site == self.site or is_traced(test):
                return self._choose(predicate(test), self._value(yes), self._value(no))
            case forms.Display(cls, items) if cls is tuple:
                values = [*map(self._value, items)]
                return _Value(tuple(v.text for v in values), any(v.is_tree for v in values))
        value, own = site.value, site.scope.name
        recurses = own and any(c.called and c.called.name == own for c in site.walk(forms.Call))
        if (
            value is None
            or is_a(value, str)
            or callable(value)
            or recurses
            or site.is_a(forms.Text)
        ):
            raise _UnfitError
        return _Value((item(site),), _is_tree(site))

    def _returned(self, statements: Sequence[Site]) -> tuple[list[str], _Value]:
        """The lines to run first, and then what these statements return."""
        match statements and statements[0].form:
            case forms.Return(Site() as returned):
                return [], self._value(returned)
            case forms.If(test, body, otherwise):
                before, yes = self._returned(body)
                after, no = self._returned([*otherwise, *statements[1:]])
                return before + after, self._choose(predicate(test), yes, no)
            case forms.Assignment([target]) if all(map(_is_fresh, target.items or [target])):
                lines, value = self._returned(statements[1:])
                return [statements[0].text, *lines], value
        raise _UnfitError

    def _assignments(self) -> list[str]:
        assigned, lines = self._assigned([self.site]), []
        tests = [*filter(None, map(test_of, self.site.walk(forms.If)))]
        changed = {name.partition("[")[0] for each in [*assigned][:-1] for name in each.split(", ")}
        # An assignment may change the test under those that follow it.
        if any(name.name in changed for test in tests for name in test.walk(forms.Name)):
            if len(tests) > 1:
                raise _UnfitError
            name = fresh_name(self.site, "chosen")
            lines, assigned = [f"{name} = {predicate(tests[0])}"], self._assigned([self.site], name)
        return lines + [f"{name} = {', '.join(value.parts)}" for name, value in assigned.items()]

    def _assigned(self, statements: Sequence[Site], named_test: str = "") -> dict[str, _Value]:
        found: dict[str, _Value] = {}
        for statement in statements:
            match statement.form:
                case forms.Assignment([target], Site() as value) if _is_variable(target):
                    new = {", ".join(t.text for t in target.items or [target]): self._value(value)}
                case forms.Update(target, sign, value) if _is_variable(target):
                    new = {target.text: _Value((f"{target.text} {sign} {operand(value)}",))}
                case forms.If(test, body, otherwise):
                    sides = self._assigned(body), self._assigned(otherwise)
                    new = self._merged(named_test or predicate(test), *sides)
                case forms.Control("pass"):
                    new = {}
                case _:
                    raise _UnfitError
            if found.keys() & new.keys():
                raise _UnfitError
            found |= new
        return found

    def _merged(
        self, test: str, yes: dict[str, _Value], no: dict[str, _Value]
    ) -> dict[str, _Value]:
        merged = yes | no if len(yes) >= len(no) else no | yes
        if any([name for name in merged if name in side] != [*side] for side in (yes, no)):
            raise _UnfitError
        for name in merged:  # but for a temporary of one branch
            old = _Value(tuple(name.split(", ")))
            if (name in yes and name in no) or is_bound_before(self.site, old.text.split("[")[0]):
                merged[name] = self._choose(test, yes.get(name, old), no.get(name, old))
        return merged


def has_singularity(branching: Site) -> bool:
    """Whether a branch may be NaN or infinite where it is not chosen, which spoils a gradient."""
    for part in (p for each in _covered_by(branching) for p in each.walk(forms.Binary, forms.Call)):
        match part.form:
            case forms.Binary(_, "/", divisor) if not is_number(divisor.value):
                return True
            case forms.Call(function) if attribute_name(function) in _SINGULAR:
                return True
    return False


def is_bound_before(statement: Site, name: str) -> bool:
    binding = Binding.of(statement, name.strip("()").partition(",")[0])
    is_own = binding and binding.scope == statement.scope
    return bool(binding and is_own and binding.stores[0].line < statement.line)


def fresh_name(site: Site, name: str) -> str:
    taken = {each.name for each in site.scope.walk(forms.Name, forms.Parameter, forms.Function)}
    return fresh_name(site, f"{name}_") if name in taken else name


def _covered_by(branching: Site) -> list[Site]:
    """An `if` that returns has the rest of its block for an `else`."""
    block = branching.source.block_of(branching.node)
    rest = block[block.index(branching.node) :] if any(branching.walk(forms.Return)) else []
    return [*map(branching.at, rest)] or [branching]


def _comments(code: str) -> list[str]:
    reader = io.StringIO(f"({code}\n)", newline=None).readline
    tokens = attempt(lambda: list(tokenize.generate_tokens(reader)))
    return [] if tokens is UNKNOWN else [t.string for t in tokens if t.type == tokenize.COMMENT]


def _is_fresh(target: Site) -> bool:
    """Whether it is a name that is bound nowhere else, so that its store can run in any case."""
    binding = Binding.of(target)
    return binding is not None and binding.stores == [target]


def _is_variable(target: Site) -> bool:
    match target.form:
        case forms.Subscript(owner, key):
            return bool(owner.name and type(key.literal) is str and key.literal.isidentifier())
    return all(each.name for each in target.items or [target])


def _is_tree(site: Site) -> bool:
    if site.value is not UNKNOWN:
        return array_type(site.value) is None
    builds = is_a(site.callee, type) and str(site.callee.__module__).partition(".")[0] != "jax"
    owner = site.called.owner if site.called else None  # as in `state.replace(...)`
    builds |= owner is not None and owner.value is not UNKNOWN and is_node(owner.value)
    maps = site.method in _GIVE_TREES or site.calls("jax.tree.map")
    return builds or maps or site.is_a(forms.Display, forms.DictDisplay, forms.Comprehension)
