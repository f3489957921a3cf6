"""A call on abstract values, and its result, as immutable data that can key a cache."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias, final

from jaxexplain._values.arrays import ArrayType


@final
class Abstract(NamedTuple):
    type: ArrayType
    is_traced: bool = True  # if not, the real array may have had a value


@final
class Literal(NamedTuple):
    """A number, a text, a dtype, or a function or class that is pure."""

    cls: type  # so that 1, 1.0 and True differ
    value: Hashable


@final
class Listed(NamedTuple):
    cls: type  # list, tuple, or a library's named tuple
    items: tuple[Term, ...]


@final
class Applied(NamedTuple):
    function: Term
    args: tuple[Term, ...]
    keywords: tuple[tuple[str, Term], ...]


@final
class Opaque(NamedTuple):
    """In a result, any other object: a layer, a distribution, an initialiser."""

    cls: type


Term: TypeAlias = Abstract | Literal | Listed | Applied | Opaque
Path: TypeAlias = tuple[int, ...]  # positions in `parts_of`, from the outside in


def literal(value: Hashable) -> Literal:
    return Literal(type(value), value)


def applied(function: Callable[..., object], *args: Term, **keywords: Term) -> Applied:
    return Applied(literal(function), args, tuple(keywords.items()))


def picked(whole: Term, key: int | str) -> Applied:
    return applied(operator.getitem, whole, literal(key))


def parts_of(term: Term) -> tuple[Term, ...]:
    if type(term) is Applied:
        return (term.function, *term.args, *(value for _, value in term.keywords))
    return term.items if type(term) is Listed else ()


def walk(term: Term) -> Iterator[Term]:
    yield term
    for part in parts_of(term):
        yield from walk(part)


def replaced(term: Term, changes: Mapping[Path, Term], at: Path = ()) -> Term:
    """The term with others at these paths."""
    if at in changes:
        return changes[at]
    if not any(path[: len(at)] == at for path in changes):
        return term
    parts = [replaced(part, changes, (*at, i)) for i, part in enumerate(parts_of(term))]
    if type(term) is not Applied:
        return Listed(term.cls, tuple(parts)) if type(term) is Listed else term
    count = 1 + len(term.args)
    keywords = zip((name for name, _ in term.keywords), parts[count:], strict=True)
    return Applied(parts[0], tuple(parts[1:count]), tuple(keywords))


def built(term: Term, array: Callable[[Abstract], object]) -> object:
    """The value of a term, which makes its calls. `array` stands in for each array, in order."""
    if type(term) is Abstract:
        return array(term)
    if type(term) is Literal:
        return term.value
    values = [built(part, array) for part in parts_of(term)]
    if type(term) is Listed:
        return sequence(term.cls, values)
    assert type(term) is Applied and callable(values[0])
    count = 1 + len(term.args)
    keywords = zip((name for name, _ in term.keywords), values[count:], strict=True)
    return values[0](*values[1:count], **dict(keywords))


def sequence(cls: type, items: Sequence[object]) -> object:
    return cls(items) if cls in (list, tuple) else cls(*items)
