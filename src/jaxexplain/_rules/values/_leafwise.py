"""Array code that was given whole pytrees, rewritten to work on their leaves."""

from __future__ import annotations

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._edits.templates import arguments_of, parameters_for, rewrite, tree_map, with_parts
from jaxexplain._evidence.calls import Call
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import Kind, kind_of
from jaxexplain._values.objects import is_a, loaded

TREES = (Kind.CONTAINER, Kind.SEQUENCE)
_LEAFWISE = ("clip", "where", "nan_to_num", "copy", "astype")
_REDUCTIONS = ("sum", "mean", "max", "min", "any", "all", "norm")


def as_one_vector(site: Site) -> Candidate | None:
    """`jnp.sum(tree ** 2)` becomes `jnp.sum(ravel_pytree(tree)[0] ** 2)`."""
    is_norm = site.calls("jax.numpy.linalg.norm")
    while _is_elementwise(site) and _is_elementwise(site.parent):
        site = site.parent
    is_method = not is_norm and site.parent.owner is not None
    call = site if is_norm else site.parent.parent if is_method else site.parent
    is_whole = call.method in _REDUCTIONS and len(arguments_of(call)) == (not is_method)
    if not is_whole or not (is_norm or _is_elementwise(site)):
        return None
    ravel, paths = ref("jax.flatten_util.ravel_pytree"), (forms.Attribute, forms.Subscript)
    trees = [s for s in site.walk(forms.Name, *paths) if _is_tree(s) and not s.parent.is_a(*paths)]
    summary = f"to reduce over all its leaves, join them into one vector with `{ravel}`."
    edits = [rewrite(tree, ravel + "({})[0]") for tree in trees]
    return Candidate(summary, edits=edits, only_fits=True) if trees else None


def map_arithmetic(site: Site) -> Candidate | None:
    """`a - rate * b` becomes `jax.tree.map(lambda x, y: x - rate * y, a, b)`."""
    if not _operands(site):
        return None
    while _operands(site.parent):
        site = site.parent
    terms = _terms(site)
    names = parameters_for(site, [term for term in terms if _is_tree(term)])
    if not names:
        return None
    match site.form:
        case forms.Update(target, operator, value):
            step = with_parts(value, names)
            match value.form:
                case forms.Binary(_, inner) if operator not in "+-" or inner not in "*/":
                    step = f"({step})"
            code = f"{target.text} = "
            code += tree_map(names, f"{with_parts(target, names)} {operator} {step}")
        case _:
            code = tree_map(names, with_parts(site, names))
    check = (
        "that every leaf is meant, and that nothing needs the old tree or the order of its keys: "
        "`tree.map` makes a new one, and sorts them"
    )
    return Candidate("apply the arithmetic to each leaf.", code, [replace(site, code)], check=check)


def map_call(call: Call) -> Candidate | None:
    """`jnp.clip(tree, 0, 1)` becomes `jax.tree.map(lambda t: jnp.clip(t, 0, 1), tree)`."""
    is_leafwise = call.name in _LEAFWISE or call.name.endswith("_like") or _is_ufunc(call.name)
    if not (is_leafwise and call.direct and (site := call.site) and site.called):
        return None
    trees = [a.site for a in call.arguments if a.site and a.kind in TREES]
    names = parameters_for(site, trees)
    code = tree_map(names, with_parts(site, names))
    if arguments_of(site) == (given := [tree.text for tree in trees]):
        code = f"{ref('jax.tree.map')}({', '.join([site.called.text, *given])})"
    return Candidate("apply it to each leaf.", code, [replace(site, code)])


def _is_ufunc(name: str | None) -> bool:
    return name != "matmul" and is_a(loaded(f"numpy.{name}"), np.ufunc)


def _is_elementwise(site: Site) -> bool:
    match site.form:
        case forms.Binary(operator=operator) | forms.Unary(operator):
            return operator != "@"
    return _is_ufunc(site.method)


def _operands(site: Site) -> list[Site]:
    match site.form:
        case forms.Binary(left, _, right) | forms.Update(left, _, right):
            return [left, right]
        case forms.Unary(_, operand):
            return [operand]
    return []


def _terms(site: Site) -> list[Site]:
    return [term for operand in _operands(site) for term in _terms(operand)] or [site]


def _is_tree(term: Site) -> bool:
    is_gradient = term.called is not None and term.called.calls("jax.grad")
    return is_gradient or kind_of(term.value) in TREES
