"""Python's `and`, `or`, `not`, `in` and `a < x < b`, rewritten so that they work on arrays."""

from __future__ import annotations

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import atom
from jaxexplain._origins.dependence import is_traced
from jaxexplain._source import forms
from jaxexplain._source.conditions import is_boolean, logical_operator
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type


def operand(site: Site) -> str:
    """An expression's source, fit to follow an operator. A number needs no brackets there."""
    number = form.operand if isinstance(form := site.form, forms.Unary) else site
    return site.text if number.is_a(forms.Literal) else atom(site)


def predicate(site: Site) -> str:
    """The same test, with operators that never ask for a truth value."""
    match logical_operator(site) and is_traced(site) and site.form:
        case forms.Logical(word, parts):
            # Tests that come first and are not traced may guard the rest: `w is not None and ...`
            guards = next(i for i, part in enumerate(parts) if is_traced(part))
            rest = (" & " if word == "and" else " | ").join(map(_bitwise, parts[guards:]))
            return f" {word} ".join([*map(atom, parts[:guards]), rest])
        case forms.Unary(_, negated):
            return f"{ref('jax.numpy.logical_not')}({predicate(negated)})"
        case forms.Comparison([wanted, among], [word]):
            listed = among.text if among.items or array_type(among.value) else f"list({among.text})"
            found = f"{ref('jax.numpy.isin')}({wanted.text}, {ref('jax.numpy.array')}({listed}))"
            return found if word == "in" else f"~{found}"
        case forms.Comparison(terms, signs):
            texts = [atom(term) if is_boolean(term) else term.text for term in terms]
            links = zip(texts, signs, texts[1:], strict=False)
            return " & ".join(f"({a} {sign} {b})" for a, sign, b in links)
    return site.code


def _bitwise(site: Site) -> str:
    text = predicate(site)
    if array_type(site.value) and not is_boolean(site):
        return f"({text} != 0)"
    is_call = site.is_a(forms.Unary) and text != site.text
    return text if is_call or atom(site) == site.text else f"({text})"
