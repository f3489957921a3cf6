"""A whole pytree is used as if it were one array."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import islice

import numpy as np

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.kinds import Kind, describe, kind_of
from jaxexplain._evidence.site import Site
from jaxexplain._evidence.suspects import CONVERTERS, JOINERS, Role, Suspect
from jaxexplain._evidence.trees import children, leaves
from jaxexplain._guard import UNKNOWN
from jaxexplain._objects import is_a, loaded
from jaxexplain._origins.trail import expressions, trail_of
from jaxexplain._rules.blame import blame
from jaxexplain._rules.finding import Finding, Remedy, rule
from jaxexplain._rules.values._conversion import short_name
from jaxexplain._rules.values._sequences import is_meant_as_array

_TREES = (Kind.CONTAINER, Kind.SEQUENCE)
_LEAFWISE = (
    "zeros_like",
    "ones_like",
    "full_like",
    "clip",
    "where",
    "nan_to_num",
    "copy",
    "astype",
)


@rule("container-as-array")
def container_as_array(evidence: Evidence) -> Finding | None:
    rejected = evidence.rejected(*_TREES, roles=(Role.OPERAND, Role.ELEMENT))
    suspects = [s for s in rejected if s.kind is Kind.CONTAINER or not is_meant_as_array(s)]
    if not suspects:
        return None
    first = suspects[0]
    return blame(
        suspects,
        f"`{first.path}` is a whole pytree, and {first.user} needs one array.",
        _fixes(evidence, first),
        what=_outline,
    )


def _outline(suspect: Suspect) -> str:
    if suspect.kind is not Kind.SEQUENCE:
        return describe(suspect.value)
    parts = ", ".join(describe(item) for item in suspect.value[:3])
    return f"{describe(suspect.value)} ({parts}{', ...' if len(suspect.value) > 3 else ''})"


def _fixes(evidence: Evidence, suspect: Suspect) -> list[Remedy | None]:
    name, call, tree_map = short_name(suspect), suspect.call, ref("jax.tree.map")
    if call and call.name in CONVERTERS + JOINERS and suspect.role is Role.ELEMENT:
        join = ref(f"jax.numpy.{'stack' if call.name in CONVERTERS else call.name}")
        rows = suspect.root.site
        code = f"{tree_map}(lambda *xs: {join}(xs), *{suspect.root.written})"
        edits = []
        if (
            call.direct
            and call.site
            and rows
            and len(call.site.node.args) + len(call.site.node.keywords) == 1
        ):
            edits = [replace(call.site, f"{tree_map}(lambda *xs: {join}(xs), *{rows.text})")]
        return [Remedy("join them leaf by leaf, into one pytree of arrays.", code, edits)]
    if type(suspect.value) is tuple and (unpack := _unpack(suspect)):
        return [unpack]
    if evidence.site and (arithmetic := _map_arithmetic(evidence.site)):
        return [arithmetic]
    paths = [name + place.suffix for place in islice(leaves(suspect.value), 2)]
    pick = Remedy(f"use the array in it that you meant, such as `{paths[0]}`.") if paths else None
    flatten = Remedy(
        "to treat all its leaves as one vector, flatten it; to work on each, map over it.",
        f"vector, unravel = jax.flatten_util.ravel_pytree({name})\n{tree_map}(function, {name})",
    )
    if call and (mapped := _map_call(call)):
        return [mapped, pick]
    return [pick, flatten] if call and call.package != "jax" else [flatten, pick]


def _unpack(suspect: Suspect) -> Remedy | None:
    """A function returned several values, and the caller took them for one."""
    made = expressions(trail_of(suspect))
    calls = [site for site in made if isinstance(site.node, ast.Call)]
    if not calls:
        return None
    summary = f"`{calls[0].brief}` returns {len(suspect.value)} values: unpack them."
    if any(site.argument(None, "mutable") for site in calls):
        summary += (
            " Flax's `apply` returns a pair for any `mutable` but `mutable=False`, even an "
            "empty list."
        )
    holder = calls[0].parent.node
    if not (isinstance(holder, ast.Assign) and isinstance(holder.targets[0], ast.Name)):
        return Remedy(summary, f"{calls[0].brief}[0]")
    target = calls[0].at(holder.targets[0])
    names = target.text + ", _" * (len(suspect.value) - 1)
    kinds = [kind_of(child) for _, child in children(suspect.value)]
    is_first = kinds[:1] == [Kind.ARRAY] and Kind.ARRAY not in kinds[1:]
    return Remedy(
        summary, f"{names} = {calls[0].brief}", [replace(target, names)] if is_first else []
    )


def _map_arithmetic(site: Site) -> Remedy | None:
    """`a - rate * b` becomes `jax.tree.map(lambda x, y: x - rate * y, a, b)`."""
    if not isinstance(site.node, ast.BinOp | ast.UnaryOp | ast.AugAssign):
        return None
    while isinstance(site.parent.node, ast.BinOp | ast.UnaryOp | ast.AugAssign):
        site = site.parent
    trees = [term for term in _terms(site) if _is_tree(term)]
    summary = "apply the arithmetic to each leaf."
    if not trees:
        return None
    is_certain = all(term.value is not UNKNOWN for term in _terms(site))
    if isinstance(site.node, ast.AugAssign):
        target, value = site.at(site.node.target), site.at(site.node.value)
        sign = ast.unparse(ast.BinOp(ast.Name(""), site.node.op, ast.Name("")))
        code = _mapped(
            site, trees, f"{{}}{sign}{'({})' if _needs_brackets(site) else '{}'}", [target, value]
        )
        return Remedy(
            summary,
            f"{target.text} = {code}",
            [replace(site, f"{target.text} = {code}")],
            is_certain,
        )
    code = _mapped(site, trees, "{}", [site])
    return Remedy(summary, code, [replace(site, code)], is_certain)


def _needs_brackets(statement: Site) -> bool:
    is_additive = isinstance(statement.node.op, ast.Add | ast.Sub)
    is_product = isinstance(getattr(statement.node.value, "op", None), ast.Mult | ast.Div)
    return isinstance(statement.node.value, ast.BinOp) and not (is_additive and is_product)


def _map_call(call: Call) -> Remedy | None:
    """`jnp.zeros_like(tree)` becomes `jax.tree.map(lambda x: jnp.zeros_like(x), tree)`."""
    site = call.site
    is_leafwise = call.name in _LEAFWISE or is_a(loaded(f"numpy.{call.name}"), np.ufunc)
    if (
        not (site and call.direct and isinstance(site.node, ast.Call) and is_leafwise)
        or call.name == "matmul"
    ):
        return None
    trees = [a.site for a in call.arguments if a.site and kind_of(a.value) in _TREES]
    code = _mapped(site, trees, "{}", [site])
    if len(site.node.args) == len(trees) and not site.node.keywords:
        code = (
            f"{ref('jax.tree.map')}({', '.join(s.text for s in [site.at(site.node.func), *trees])})"
        )
    return Remedy("apply it to each leaf.", code, [replace(site, code)])


def _terms(site: Site) -> Iterator[Site]:
    if not isinstance(site.node, ast.BinOp | ast.UnaryOp | ast.AugAssign):
        yield site
        return
    for child in ast.iter_child_nodes(site.node):
        if isinstance(child, ast.expr):
            yield from _terms(site.at(child))


def _is_tree(term: Site) -> bool:
    if isinstance(term.node, ast.Call) and term.at(term.node.func).calls("jax.grad"):
        return True
    return term.value is not UNKNOWN and kind_of(term.value) in _TREES


def _mapped(whole: Site, trees: list[Site], template: str, parts: list[Site]) -> str:
    """A `tree.map` whose lambda is `template` of `parts`, with a parameter for each of `trees`."""
    taken = {site.node.id for site in whole.walk(ast.Name)}
    names: dict[str, str] = {}
    for tree in trees:
        initial = (tree.path or "x").rpartition(".")[2][0]
        free = (n for n in (initial, *"xyzabcdefgh") if n not in taken and n not in names.values())
        names.setdefault(tree.text, next(free))

    def rewritten(part: Site) -> str:
        start, end = part.source.extent(part.node)
        text = part.text
        for tree in sorted(trees, key=lambda tree: tree.source.extent(tree.node), reverse=True):
            a, b = tree.source.extent(tree.node)
            if start <= a and b <= end:
                text = text[: a - start] + names[tree.text] + text[b - start :]
        return text

    body = template.format(*map(rewritten, parts))
    return f"{ref('jax.tree.map')}(lambda {', '.join(names.values())}: {body}, {', '.join(names)})"
