"""Calls whose result JAX is asked for: from hops to terms, and from the answer back to hops."""

from __future__ import annotations

import enum
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import jax
import numpy as np

from jaxexplain._jax.shapes import terms
from jaxexplain._jax.shapes.asking import MAX_PARTS, Answer, Context, NoAnswer
from jaxexplain._jax.shapes.by_hand import answer, is_by_hand
from jaxexplain._jax.shapes.pure import is_pure
from jaxexplain._jax.shapes.terms import Abstract, Applied, Listed, Literal, Opaque, Path, Term
from jaxexplain._replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Fact,
    Hop,
    Instance,
    Items,
    Library,
    Native,
    NotKnown,
    Refusal,
    Slice,
    is_known,
)
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.cheap import is_cheap
from jaxexplain._values.objects import defines, is_a, package_of
from jaxexplain._values.records import is_users_class

if TYPE_CHECKING:
    from jaxexplain._replay.invocation import Invocation

MAX_DEPTH = 6
_KEY_NAMES = ("key", "rng", "seed", "rng_key")
_ARRAY_PROTOCOLS = ("__array__", "__jax_array__", "__index__", "__float__", "__iter__", "__len__")


class Encoded(NamedTuple):
    """A term, with the hop that each of its parts stands for."""

    term: Term
    hop: Hop | None = None
    parts: tuple[Encoded, ...] = ()

    def walk(self, at: Path = ()) -> list[tuple[Path, Encoded]]:
        inner = (each for i, part in enumerate(self.parts) for each in part.walk((*at, i)))
        return [(at, self), *inner]


class Recipe(NamedTuple):
    """The pure calls that make a library's object."""

    making: Encoded
    batch: tuple[int, ...] = ()  # the axes that maps have put in front of all its arrays

    def is_like(self, other: Recipe) -> bool:
        return self.making.term == other.making.term and self.batch == other.batch


class Computation(NamedTuple):
    """A call that was answered, so that it can be asked again with one size changed."""

    call: Encoded
    within: Context | None = None
    output: tuple[int | str, ...] = ()  # the way to one part of its result

    def answer(self, changes: Mapping[Path, Term]) -> Answer:
        found = answer(terms.replaced(self.call.term, changes), self.within)
        for key in self.output:
            if type(found) is Listed and type(key) is int and key < len(found.items):
                found = found.items[key]
            elif type(found) is Applied and key in dict(found.keywords):
                found = dict(found.keywords)[str(key)]
            else:
                return found if type(found) is NoAnswer else NoAnswer.UNKNOWN
        return found


def fixed(value: Hashable) -> Encoded:
    return Encoded(terms.literal(value))


def applied(
    function: Encoded | Callable[..., object], *args: Encoded, **keywords: Encoded
) -> Encoded:
    head = function if isinstance(function, Encoded) else fixed(function)
    named = tuple((name, each.term) for name, each in keywords.items())
    term = Applied(head.term, tuple(each.term for each in args), named)
    return Encoded(term, None, (head, *args, *keywords.values()))


def any_key() -> Encoded:
    return applied(jax.random.key, fixed(0))


def encoded(hop: Hop, depth: int = MAX_DEPTH) -> Encoded:
    """Only what JAX can be handed without running the user's code. The rest is not known."""
    fact = hop.fact
    if type(fact) is Array:
        if isinstance(fact.numbers, list):
            numbers = tuple(map(terms.literal, fact.numbers))
            return Encoded(Applied(terms.literal(np.array), (Listed(list, numbers),), ()))
        if fact.numbers is not None:
            scalar = fact.type.dtype.type(fact.numbers)
            return Encoded(terms.literal(fact.numbers if fact.type.weak else scalar), hop)
        return Encoded(Abstract(fact.type, fact.traced), hop)
    if type(fact) in CONSTANTS and is_cheap(None, [fact]):
        return Encoded(terms.literal(fact), hop)
    if _is_fixed(fact):
        return Encoded(terms.literal(fact), hop)
    if not depth:
        raise NotKnown
    return _of_parts(hop, lambda part: encoded(part, depth - 1))._replace(hop=hop)


def _is_fixed(fact: Fact) -> bool:
    if is_a(fact, np.dtype) or is_pure(fact):
        return True
    if is_a(fact, enum.Enum):
        return package_of(type(fact)) == "jax"
    is_class = isinstance(fact, type) and is_a(fact, type)
    return any(fact is cls for cls in (bool, int, float, complex)) or (
        is_class and package_of(fact) in ("numpy", "ml_dtypes")  # type: ignore[arg-type]
    )


def _of_parts(hop: Hop, encode: Callable[[Hop], Encoded]) -> Encoded:
    fact = hop.fact
    if type(fact) is Slice:
        return applied(slice, *map(encode, fact.bounds))
    if type(fact) is Items and fact.cls in (list, tuple) and fact.count is not None:
        if fact.count > MAX_PARTS:
            raise NotKnown
        items = [*map(encode, fact.items)]
        items += [encode(fact.rest)] * (fact.count - len(items)) if fact.rest else []
        return listed(fact.cls, items)
    if type(fact) is Entries and fact.cls is dict and not fact.is_open:
        if all(type(key) is str and key != "function" for key in fact.entries):
            return applied(dict, **{str(key): encode(each) for key, each in fact.entries.items()})
    elif type(fact) is Instance and fact.recipe and not fact.recipe.batch:
        return fact.recipe.making
    elif type(fact) is Instance and fact.is_tuple and fact.cls is not None:
        cls = tuple if is_users_class(fact.cls) else fact.cls
        return listed(cls, [*map(encode, fact.fields.values())])
    elif _is_never_an_array(fact):
        return applied(object)
    raise NotKnown


def _is_never_an_array(fact: Fact) -> bool:
    """Whether a blank object would be refused just as this is."""
    if type(fact) is Instance and fact.cls is not None and is_users_class(fact.cls):
        return not any(defines(fact.cls, name) for name in (*_ARRAY_PROTOCOLS, "__call__"))
    return False


def listed(cls: type, items: Sequence[Encoded]) -> Encoded:
    return Encoded(Listed(cls, tuple(each.term for each in items)), None, tuple(items))


def call_of(call: Invocation, function: Encoded | Callable[..., object]) -> Encoded:
    """That function, on the arguments of `call`."""
    if call.is_open:
        raise NotKnown
    return applied(function, *map(encoded, call.args), **keywords_of(call.kwargs))


def keywords_of(given: Mapping[str, Hop]) -> dict[str, Encoded]:
    """Any key will do for one that is not known, and an initialiser decides no shape."""
    found = {}
    for name, hop in given.items():
        if name.endswith("_init") and type(hop.fact) not in (*CONSTANTS, Array, Items):
            found[name] = fixed(_zeros)
        elif name in _KEY_NAMES and not is_known(hop.fact):
            found[name] = any_key()
        else:
            found[name] = encoded(hop)
    return found


def _zeros(*given: object, **_: object) -> jax.Array:
    """An initialiser of Flax's, which takes a key first, or of Haiku's, which takes none."""
    return jax.numpy.zeros(*(given if isinstance(given[0], list | tuple) else given[1:]))  # type: ignore[arg-type]


def asked(
    call: Invocation,
    question: Encoded,
    library: Library = Library.JAX,
    within: Context | None = None,
) -> Hop:
    """The result of a call. NumPy is more lenient than JAX, so for NumPy nothing is refused."""
    machine, computation = call.machine, Computation(question, within)
    if not is_by_hand(question.term):
        machine.program.pay_for(question.term)
    found = answer(question.term, within)
    given = tuple(dict.fromkeys(_operands(question)))
    if found is NoAnswer.REFUSED and library is Library.JAX:
        raise Refusal(*given, call=computation)
    if isinstance(found, NoAnswer):
        raise NotKnown
    is_traced = library is Library.JAX and (machine.is_staging or _is_traced(question.term))
    return _Result(call, computation, given, library, is_traced).hop(found, ())


def _operands(question: Encoded) -> list[Hop]:
    return [hop for part in question.parts for hop in ([part.hop] if part.hop else _operands(part))]


def _is_traced(term: Term) -> bool:
    return any(type(each) is Abstract and each.is_traced for each in terms.walk(term))


class _Result(NamedTuple):
    call: Invocation
    computation: Computation
    given: tuple[Hop, ...]
    library: Library
    is_traced: bool

    def hop(self, found: Term, output: tuple[int | str, ...]) -> Hop:
        label = self.computation._replace(output=output)
        return self.call.made(self._fact(found, output), *self.given, label=label)

    def _fact(self, found: Term, output: tuple[int | str, ...]) -> Fact:
        if type(found) is Abstract:
            is_strong = self.library is Library.NUMPY and found.type.weak
            made = ArrayType(found.type.shape, found.type.dtype) if is_strong else found.type
            return Array(made, self.library, self.is_traced)
        if type(found) is Literal:
            return found.value  # type: ignore[return-value]
        if type(found) is Applied:
            return Entries({key: self.hop(each, (*output, key)) for key, each in found.keywords})
        if type(found) is Listed:
            items = [self.hop(each, (*output, at)) for at, each in enumerate(found.items)]
            if found.cls in (list, tuple):
                return Items(found.cls, items)
            return Instance(found.cls, dict(zip(found.cls._fields, items, strict=True)))  # type: ignore[attr-defined]
        assert type(found) is Opaque
        if self.computation.within or self.library is not Library.JAX:
            return self.call.unknown().fact
        making = self.computation.call
        for key in output:
            making = applied(operator.getitem, making, fixed(key))
        return Instance(found.cls, {}, is_open=True, recipe=Recipe(making))


def pending(call: Invocation, making: Encoded, cls: type | None = None) -> Hop:
    """An object that JAX is asked about only when it is used, as `x.at[i]` or a layer is."""
    return call.made(
        Instance(cls, {}, is_open=True, recipe=Recipe(making)), *call.given, call.callee
    )


def member_of(call: Invocation, owner: Hop, name: str, library: Library = Library.JAX) -> Native:
    """A method of an array, or of an object with a recipe."""

    def run(inner: Invocation) -> Hop:
        return asked(inner, call_of(inner, applied(getattr, encoded(owner), fixed(name))), library)

    return Native(name, run, owner)
