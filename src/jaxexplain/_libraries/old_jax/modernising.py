"""Rewrites every use that a file makes of a name or a keyword that JAX has dropped."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterator

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, atom, insert_before, remove, replace, replace_operand
from jaxexplain._libraries.old_jax.adapting import Adaptation, adaptation, renamed_in
from jaxexplain._libraries.old_jax.names import (
    CONSTANTS,
    UPDATES,
    exists,
    successor_of,
)
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.imports import imported_by, imported_name
from jaxexplain._source.indexing import Indexing
from jaxexplain._source.operands import arguments_of, is_alike, keywords_of, root_of
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_jax_array

_REWRITTEN_IN_PLACE = (*UPDATES, *CONSTANTS, "jax.ops.index")
_NOT_IMPORTED_BY_JAX = ("extend", "example_libraries.optimizers", "example_libraries.stax")


class Modernised:
    def __init__(self, module: Site) -> None:
        self.edits: list[Edit] = []
        self.changed: dict[str, Site] = {}  # each old name, at its first use
        self.left: dict[str, Site] = {}  # those that it cannot rewrite
        self.advice: dict[str, str] = {}  # where there is more to say than the new name
        self.checks: list[str] = []  # where the new code may mean something else
        self._absorbed: set[Site] = set()
        imports = module.walk(forms.Import)
        statements = [each for each in imports if any(map(_is_jaxs, imported_by(each).values()))]
        uses: dict[str, dict[Site, Adaptation | None]] = {}
        is_cell = module.source.encoding is None  # it has the imports of earlier ones too
        for use in module.walk(forms.Name, forms.Attribute) if statements or is_cell else ():
            is_whole = not use.parent.owner and use not in self._absorbed
            if is_whole and _is_gone(dotted := imported_name(use) or ""):
                uses.setdefault(dotted, {})[use] = self._rewritten(use, dotted)
        for dotted, found in uses.items():
            self._take(dotted, found)
        for statement in statements:
            self._rewrite_import(statement)
        first = statements[0] if statements else module.at(module.node.body[0])
        for package in (f"jax.{name}" for name in _NOT_IMPORTED_BY_JAX):
            if any(ref(package)[:-1] in edit.text for edit in self.edits):
                self.edits.append(insert_before(first, f"import {package}"))

    def _rewrite_import(self, statement: Site) -> None:
        is_from, kept, added = statement.is_a(ast.ImportFrom), [], []
        for alias, dotted in imported_by(statement).items():
            is_gone = _is_gone(dotted) or dotted == "jax.config.config"
            successor = successor_of(dotted) if is_gone else None
            is_known = is_gone and (successor or dotted in _REWRITTEN_IN_PLACE)
            if not is_known or dotted in self.left:
                kept.append(alias.code)
                self.left |= {dotted: statement} if is_gone else {}
                continue
            self.changed.setdefault(dotted, statement)
            if dotted in _REWRITTEN_IN_PLACE or not successor:
                continue
            owner, _, name = successor.name.rpartition(".")
            local = alias.node.asname or alias.name
            renamed = f"from {owner} import {name}{'' if local == name else f' as {local}'}"
            added.append(renamed if is_from or alias.node.asname else "import jax")
        if len(kept) < len(statement.node.names):
            start = f"from {statement.node.module} import " if is_from else "import "
            lines = [start + ", ".join(kept)] * bool(kept) + added
            self.edits.append(replace(statement, "\n".join(lines)) if lines else remove(statement))

    def _take(self, dotted: str, uses: dict[Site, Adaptation | None]) -> None:
        """All the uses of a name or none, since they may share one import."""
        for use, found in uses.items():
            self.advice |= {dotted: found.advice} if found and found.advice else {}
            if found is None or found.is_left_to_the_user:
                self.left[dotted] = use
                return
        self.changed[dotted] = next(iter(uses))
        for root in map(root_of, uses):
            binding = Binding.of(root)
            if binding and not all(store.is_a(ast.alias) for store in binding.stores):
                self.checks.append(f"that `{root.name}` is always JAX's module")
                break
        for found in filter(None, uses.values()):
            self.edits += found.edits
            self.checks += [found.check] if found.check and found.check not in self.checks else []

    def _rewritten(self, use: Site, dotted: str) -> Adaptation | None:
        if dotted in CONSTANTS:
            text = CONSTANTS[dotted].format(ref("jax.numpy.inf"))
            rewrite = replace_operand if use.parent.is_a(forms.Binary) else replace
            return Adaptation([rewrite(use, text)])
        if dotted in UPDATES:
            edits, array = [*self._as_at(use.parent, UPDATES[dotted])], use.parent.argument(0)
            if not (edits and array):
                return None
            check = "that each array is a JAX array: one of NumPy's has no `.at`"
            return Adaptation(edits, None if is_jax_array(array.value) else check)
        if (successor := successor_of(dotted)) is None:
            return None
        found, root = adaptation(use, dotted, successor), imported_name(root_of(use)) or ""
        # An import that is rewritten keeps its local name.
        is_imported = _is_gone(root) and root not in _REWRITTEN_IN_PLACE and successor_of(root)
        if found.covers_name or found.is_left_to_the_user or is_imported:
            return found
        renamed = replace(use, _through_root(use) or ref(successor.name))
        return dataclasses.replace(found, edits=[renamed, *found.edits])

    def _as_at(self, call: Site, method: str) -> Iterator[Edit]:
        """`index_update(x, index[i], v)` becomes `x.at[i].set(v)`.

        Only the text between the arguments changes, so that uses inside them are rewritten too.
        """
        if len(given := arguments_of(call)) != 3 or keywords_of(call):
            return
        array, index, value = given
        makers = ("jax.ops.index", "jax.numpy.index_exp", "jax.numpy.s_")
        if (made := Indexing.at(index)) and imported_name(made.array) in makers:
            self._absorbed.add(made.array)
            index = made.index
        whole, x, i, v = (call.source.extent(site.node) for site in (call, array, index, value))
        opening, closing = ("", "") if atom(array) == array.text else ("(", ")")
        yield Edit(call, whole[0], x[0], opening)
        yield Edit(call, x[1], i[0], f"{closing}.at[")
        yield Edit(call, i[1], v[0], f"].{method}(")
        yield Edit(call, v[1], whole[1], ")")


def renamed_keywords(call: Site, renamed: dict[str, str]) -> list[Edit]:
    """In this call and each other of the same function, unless this one would still fail."""
    if len(renamed_in(call, renamed)) < sum(each.name in renamed for each in keywords_of(call)):
        return []
    return [
        edit
        for other in call.module.walk(forms.Call)
        if call.called and other.called and is_alike(other.called, call.called)
        for edit in renamed_in(other, renamed)
    ]


def _through_root(use: Site) -> str | None:
    """Today's name, spelt from the variable that the old one starts with, if that leads to it."""
    root, successor = root_of(use), successor_of(imported_name(use) or "")
    start = f"{imported_name(root)}."
    is_reached = successor and successor.name.startswith(start) and not _is_gone(start[:-1])
    return f"{root.name}.{successor.name.removeprefix(start)}" if successor and is_reached else None


def _is_jaxs(dotted: str) -> bool:
    return dotted.partition(".")[0] == "jax"


def _is_gone(dotted: str) -> bool:
    return _is_jaxs(dotted) and not dotted.endswith("*") and not exists(dotted)
