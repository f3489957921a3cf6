"""Library names in new code, spelt the way that the user's file imports them."""

from __future__ import annotations

import ast
import re
from types import ModuleType
from typing import Any

from jaxexplain._guard import UNKNOWN
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source
from jaxexplain._values.objects import loaded

REFERENCE = re.compile("\0([\\w.]+)\0")  # no Python source contains a NUL

# What to import, and as what, when the file has no way to reach a name.
_CUSTOMARY = {
    "jax.numpy": ("import jax.numpy as jnp", "jnp"),
    "numpy": ("import numpy as np", "np"),
    "equinox": ("import equinox as eqx", "eqx"),
    "haiku": ("import haiku as hk", "hk"),
    "pandas": ("import pandas as pd", "pd"),
    "flax.nnx": ("from flax import nnx", "nnx"),
    "flax.linen": ("import flax.linen as nn", "nn"),
    "flax.struct": ("from flax import struct", "struct"),
    "flax.core.FrozenDict": ("from flax.core import FrozenDict", "FrozenDict"),
    "flax.core.unfreeze": ("from flax.core import unfreeze", "unfreeze"),
    "typing.Callable": ("from typing import Callable", "Callable"),
    "typing.Any": ("from typing import Any", "Any"),
    "functools.partial": ("from functools import partial", "partial"),
    "jax.flatten_util.ravel_pytree": ("from jax.flatten_util import ravel_pytree", "ravel_pytree"),
    "jax.experimental.sparse": ("from jax.experimental import sparse", "sparse"),
}


def ref(dotted: str) -> str:
    """A library's name, such as "jax.numpy.where", for use in an edit or in a fix's text.

    It comes out as `jnp.where` or however the file spells it, and a patch adds a missing import.
    """
    return f"\0{dotted}\0"


class Speller:
    """Spells references for one file, and collects the imports that they need."""

    def __init__(self, site: Site | None) -> None:
        self._imported = _imports_seen_from(site) if site else {}
        self._taken = _names_in(site.source) if site else set()
        self.missing: list[str] = []

    def spell(self, text: str) -> str:
        return REFERENCE.sub(lambda match: self._name_for(match[1]), text)

    def _name_for(self, dotted: str) -> str:
        parts = dotted.split(".")
        for length in range(len(parts), 0, -1):
            prefix, rest = ".".join(parts[:length]), parts[length:]
            if prefix in self._imported:
                return ".".join([self._imported[prefix], *rest])
            statement, name = _CUSTOMARY.get(prefix, ("", ""))
            if name and name not in self._taken and not self._has_plain_import(prefix):
                self.missing.append(statement)
                self._imported[prefix] = name
                return ".".join([name, *rest])
        is_taken = parts[0] in self._taken
        name = f"{parts[0]}_module" if is_taken else parts[0]
        self.missing.append(f"import {parts[0]} as {name}" if is_taken else f"import {name}")
        self._imported[parts[0]] = name
        return ".".join([name, *parts[1:]])

    def _has_plain_import(self, prefix: str) -> bool:
        """`import functools` will do for `functools.partial`. Nobody writes `jax.numpy.sum`."""
        return prefix == "functools.partial" and "functools" in self._imported


def _imports_seen_from(site: Site) -> dict[str, str]:
    """The local name of each dotted name that is imported where `site` is."""
    found: dict[str, str] = {}
    source = site.source
    if source.encoding is None:  # a cell: its imports may be in any earlier one
        for name, value in site.namespace.items():
            if type(value) is ModuleType and not name.startswith("_"):
                found.setdefault(value.__name__, name)
        if site.namespace.get("partial", UNKNOWN) is loaded("functools.partial"):
            found["functools.partial"] = "partial"
    is_deferred = site.function is not None
    shadowed: set[str] = set()
    for scope in [*source.scopes_round(site.node), source.tree]:
        for name, bindings in source.bindings(scope).items():
            aliases = [node for node in bindings if isinstance(node, ast.alias)]
            if name in shadowed or len(aliases) != len(bindings):
                continue
            for alias in aliases:
                statement = source.parents[alias]
                is_ready = is_deferred or alias.lineno <= getattr(site.node, "lineno", alias.lineno)
                if is_ready and source.parents[statement] is scope:
                    found.update(_provided_by(statement, alias))
        shadowed |= {*source.bindings(scope)}
    return found


def _provided_by(statement: Any, alias: ast.alias) -> dict[str, str]:
    if isinstance(statement, ast.ImportFrom):
        return {
            f"{'.' * statement.level}{statement.module}.{alias.name}": alias.asname or alias.name
        }
    if alias.asname:
        return {alias.name: alias.asname}
    package = alias.name.partition(".")[0]
    return {package: package, alias.name: alias.name}


def _names_in(source: Source) -> set[str]:
    """The names that the file binds in any way but by importing a package under its own name."""
    names = set()
    for node in source.parents:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            if node.asname or isinstance(source.parents[node], ast.ImportFrom):
                names.add(node.asname or node.name)
        elif name := getattr(node, "arg" if isinstance(node, ast.arg) else "name", None):
            names.add(name)
    return names
