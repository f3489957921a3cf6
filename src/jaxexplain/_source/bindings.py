"""A variable of the user's, with everything that reads it, binds it or changes it."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from types import ModuleType
from typing import Any

from jaxexplain._source.program import modules_mentioning
from jaxexplain._source.site import Site
from jaxexplain._source.source import COMPREHENSIONS

MAX_STORES = 100  # of one variable. Among more, none is singled out
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_BRANCHES = (*_LOOPS, ast.If, ast.Try, ast.Match)
_CHANGERS = frozenset(
    {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "pop", "remove"}
    | {"clear", "sort", "reverse", "fill", "put", "flat"}
)


@dataclass(frozen=True, eq=False)
class Binding:
    scope: Site  # the function, comprehension or module whose variable it is
    name: str

    @staticmethod
    def of(site: Site, name: str | None = None) -> Binding | None:
        """The variable of a name, target, parameter or `def`, or of another name as seen there."""
        node, source = site.node, site.source
        name = name or getattr(node, "id", None) or getattr(node, "arg", None)
        name = name or getattr(node, "name", None)
        scopes = [*source.scopes_round(node), source.tree]
        if isinstance(node, ast.arg):
            scopes.insert(0, site.parent.parent.node)
        scope = next((each for each in scopes if name in source.bindings(each)), None)
        return Binding(site.at(scope), name) if scope and name else None

    @property
    def is_global(self) -> bool:
        return self.scope.node is self.scope.source.tree

    @cached_property
    def _mentions(self) -> list[Site]:
        return [*map(self.scope.at, self.scope.source.mentions(self.scope.node, self.name))]

    @property
    def is_bound_once(self) -> bool:
        return len(self._store_nodes) == 1

    @property
    def _store_nodes(self) -> list[Any]:
        return self.scope.source.stores(self.scope.node, self.name)

    @cached_property
    def stores(self) -> list[Site]:
        """Its parameters, targets, `def`s and imports, also those under `global` or `nonlocal`."""
        return [*map(self.scope.at, self._store_nodes)]

    @cached_property
    def local_reads(self) -> list[Site]:
        """Where its own file or cell reads it. The target of `+=` is read too."""
        return [
            site
            for site in self._mentions
            if type(site.node.ctx) is ast.Load or isinstance(site.parent.node, ast.AugAssign)
        ]

    @cached_property
    def reads(self) -> list[Site]:
        """Where it is read: for a global, in the other files and cells too."""
        return [*self.local_reads, *(self._reads_elsewhere() if self.is_global else ())]

    def _reads_elsewhere(self) -> Iterator[Site]:
        own = self.scope.namespace
        for module in islice(modules_mentioning(self.name, self.scope), 1, None):
            source = module.source
            if module.namespace is own:  # another cell
                names = source.names.get(self.name, ())
                found = (n for n in names if source.scope_of(n) in (source.tree, None))
                yield from (module.at(node) for node in found if type(node.ctx) is ast.Load)
                continue
            for name, nodes in source.bindings(source.tree).items():
                if isinstance(nodes[-1], ast.alias) and nodes[-1].name == self.name:
                    is_ours = module.namespace.get(name) is own.get(self.name)
                    yield from Binding(module, name).local_reads if is_ours else ()
            for site in map(module.at, source.attributes.get(self.name, ())):
                owner = site.at(site.node.value).value
                if type(owner) is ModuleType and vars(owner) is own:
                    yield site

    def reads_after(self, site: Site) -> list[Site]:
        """The reads that may run later than `site`: further down, in a loop, or in a closure."""
        loops = {node for node in site.source.ancestors(site.node) if isinstance(node, _LOOPS)}
        return [
            read
            for read in self.reads
            if read.node is not site.node
            and (
                read.source is not site.source
                or read.scope.node is not site.scope.node
                or _start(read.node) >= _end(site.node)
                or loops.intersection(read.source.ancestors(read.node))
            )
        ]

    def stores_reaching(self, read: Site) -> list[Site]:
        """Those that may have given it the value that it has at a read."""
        if len(self.stores) == 1 or read.scope.node is not self.scope.node:
            return self.stores
        round_read = {*read.source.ancestors(read.node)}
        before = [store for store in self.stores if _precedes(store, read)]
        certain = [
            store
            for store in before
            if store.scope.node is self.scope.node or isinstance(store.node, ast.arg)
            if round_read.issuperset(_ancestors(store, _BRANCHES))
        ]
        found = before[before.index(certain[-1]) :] if certain else before
        renewed = {*_ancestors(certain[-1], _LOOPS)} if certain else set()
        for store in self.stores:
            is_elsewhere = store.scope.node is not self.scope.node and type(store.node) is ast.Name
            comes_round = (round_read - renewed).intersection(_ancestors(store, _LOOPS))
            if store not in found and (is_elsewhere or (comes_round and store not in before)):
                found.append(store)
        return found

    def sole_store(self, read: Site) -> Site | None:
        if len(self._store_nodes) > MAX_STORES:
            return None
        found = self.stores_reaching(read)
        return found[0] if len(found) == 1 else None

    @cached_property
    def changes(self) -> list[Site]:
        """The items and fields of it that are stored to, and its methods like `append`."""
        return [read.parent for read in self.reads if is_change(read.parent, read)]

    @cached_property
    def calls(self) -> list[Site]:
        return [
            read.parent for read in self.reads if getattr(read.parent.node, "func", 0) is read.node
        ]


def undefined_names(scope: Site) -> list[str]:
    """The names that are read in it, and that nothing defines."""
    reads = (site for site in scope.walk(ast.Name) if not site.is_target)
    names = (site.node.id for site in reads if Binding.of(site) is None)
    known = {*scope.namespace, *vars(builtins)}
    return list(dict.fromkeys(name for name in names if name not in known))


def is_change(part: Site, whole: Site) -> bool:
    """Whether `whole[i]` or `whole.name` changes the object in place."""
    node = part.node
    if not isinstance(node, ast.Subscript | ast.Attribute) or node.value is not whole.node:
        return False
    return type(node.ctx) is not ast.Load or getattr(node, "attr", "") in _CHANGERS


@dataclass(frozen=True, eq=False)
class Field:
    """An attribute, by its name alone: `<anything>.name` in all of the user's files and cells."""

    near: Site
    name: str

    @cached_property
    def _mentions(self) -> list[Site]:
        modules = modules_mentioning(f".{self.name}", self.near)
        return [m.at(node) for m in modules for node in m.source.attributes.get(self.name, ())]

    @property
    def reads(self) -> list[Site]:
        return [site for site in self._mentions if type(site.node.ctx) is ast.Load]

    @property
    def stores(self) -> list[Site]:
        return [site for site in self._mentions if type(site.node.ctx) is ast.Store]

    @property
    def changes(self) -> list[Site]:
        return [read.parent for read in self.reads if is_change(read.parent, read)]


def _ancestors(site: Site, kinds: tuple[type, ...]) -> Iterator[Any]:
    return (node for node in site.source.ancestors(site.node) if isinstance(node, kinds))


def _precedes(store: Site, read: Site) -> bool:
    statement = store.statement.node
    is_simple = not hasattr(statement, "body") and not store.enclosing(*COMPREHENSIONS)
    is_walrus = isinstance(store.parent.node, ast.NamedExpr)
    return _end(statement if is_simple and not is_walrus else store.node) <= _start(read.node)


def _start(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: Any) -> tuple[int, int]:
    return node.end_lineno, node.end_col_offset


def binding_of(name: Site) -> Site | None:
    """The one target, parameter or `def` that gives a name its value here."""
    binding = Binding.of(name)
    return binding.sole_store(name) if binding else None
