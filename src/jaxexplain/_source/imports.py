"""What the user's names stand for, by the imports of their file."""

from __future__ import annotations

import ast
from types import ModuleType

from jaxexplain._source.bindings import Binding
from jaxexplain._source.site import Site
from jaxexplain._values.objects import is_a

HOST_PACKAGES = ("numpy", "scipy", "math", "cmath", "pandas", "sklearn", "statistics")


def imported_name(site: Site | None) -> str | None:
    """The dotted name of an expression such as `np.linalg.norm`, even if its import failed."""
    if site and site.owner:
        owner = imported_name(site.owner)
        return owner and f"{owner}.{site.node.attr}"
    if site is None or not site.is_a(ast.Name):
        return None
    binding = Binding.of(site)
    stores = binding.stores if binding else []
    is_imported = stores and all(store.is_a(ast.alias) for store in stores)
    if is_a(value := site.value, ModuleType) and not (is_imported and len(stores) == 1):
        return str(value.__name__)
    return bound_by(stores[-1]) if is_imported else None


def bound_by(alias: Site) -> str:
    """The dotted name of what one name of an import stands for. `import a.b` binds `a`."""
    dotted = imported_by(alias.parent)[alias]
    return dotted if alias.node.asname or "." not in alias.node.name else dotted.partition(".")[0]


def imported_by(statement: Site) -> dict[Site, str]:
    """Each name in an import statement, in full."""
    node = statement.node
    start = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return {alias: start + alias.node.name for alias in statement.walk(ast.alias)}


def imported_packages(near: Site) -> list[str]:
    statements = near.module.walk(ast.Import, ast.ImportFrom)
    return [name.partition(".")[0] for each in statements for name in imported_by(each).values()]


def called_name(call: Site) -> str:
    """The dotted name of the function that this calls, if that is imported."""
    return imported_name(call.called) or ""


def host_name(call: Site) -> str | None:
    """The dotted name of the function of NumPy, SciPy or `math` that this calls."""
    name = called_name(call)
    return name if name.partition(".")[0] in HOST_PACKAGES else None
