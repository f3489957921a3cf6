"""Which inputs of a call decide a size, or a refusal: JAX is asked again, with one changed."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jaxexplain._jax.shapes.asking import Answer, NoAnswer
from jaxexplain._jax.shapes.by_hand import is_by_hand
from jaxexplain._jax.shapes.terms import Abstract, Listed, Literal, Path, Term, literal
from jaxexplain._origins.sides import DTYPE, LENGTH, NUMBER, RANK, Property, axis
from jaxexplain._replay.facts import Hop, Instance
from jaxexplain._replay.machine import Program
from jaxexplain._replay.questions import Computation, Encoded
from jaxexplain._values.arrays import ArrayType

MAX_QUESTIONS = 32
MAX_LENGTH = 32


class Input(NamedTuple):
    """One size among the inputs of a call: an axis, an integer or a length."""

    path: Path
    term: Term
    hop: Hop
    property: Property
    size: int
    maker: Hop | None  # the library's object that it went into, such as a layer


class Disagreement(NamedTuple):
    size: Input
    other: Input
    is_about_dividing: bool  # whether it is enough that the other divides the first


def inputs_of(call: Encoded, at: Path = (), maker: Hop | None = None) -> Iterator[Input]:
    term, hop = call.term, call.hop
    if hop and type(term) is Abstract:
        for position, size in reversed([*enumerate(term.type.shape)]):
            yield Input(at, term, hop, axis(position), size, maker)
    elif hop and type(term) is Literal and type(term.value) is int:
        yield Input(at, term, hop, NUMBER, term.value, maker)
    elif hop and type(term) is Listed and _has_a_size(term):
        yield Input(at, term, hop, LENGTH, len(term.items), maker)
    is_made = (
        hop and type(hop.fact) is Instance and hop.fact.cls is not None and not hop.fact.is_tuple
    )
    for position, part in enumerate(call.parts):
        yield from inputs_of(part, (*at, position), hop if is_made else maker)


def _has_a_size(term: Listed) -> bool:
    """The length of a shape is a rank, and that of a list of arrays or floats is a size."""
    is_data = term.cls is list or any(
        type(each) is not Literal or each.cls is float for each in term.items
    )
    return is_data and 0 < len(term.items) <= MAX_LENGTH


def operands_of(call: Encoded, at: Path = ()) -> Iterator[tuple[Path, Hop, ArrayType]]:
    if call.hop and type(call.term) is Abstract:
        yield at, call.hop, call.term.type
    for position, part in enumerate(call.parts):
        yield from operands_of(part, (*at, position))


class Experiments:
    def __init__(self, computation: Computation, program: Program) -> None:
        self._computation, self._program = computation, program
        self._left = MAX_QUESTIONS * (8 if is_by_hand(computation.call.term) else 1)
        self.inputs = [*inputs_of(computation.call)]

    def _answer(self, changes: dict[Path, Term]) -> Answer:
        self._left -= 1
        if self._left < 0:
            return NoAnswer.UNKNOWN
        if not is_by_hand(self._computation.call.term):
            self._program.pay_for((self._computation.call.term, *changes.items()))
        return self._computation.answer(changes)

    def _resized(self, inputs: Sequence[Input], size: int) -> Answer:
        changes: dict[Path, Term] = {}
        for each in inputs:
            changes[each.path] = _with_size(changes.get(each.path, each.term), each.property, size)
        return self._answer(changes)

    def deciders(self, size: int, position: int | None) -> list[Input]:
        """The inputs on which one axis of the result depends, or the result if it is an integer."""

        def changes(inputs: Sequence[Input]) -> bool | None:
            for other in (2 * inputs[0].size, inputs[0].size + 1):
                if (found := _size_in(self._resized(inputs, other), position)) is not None:
                    return found != size
            return None

        groups: dict[int, list[Input]] = {}
        for each in self.inputs:
            groups.setdefault(each.size, []).append(each)
        alike = groups.pop(size, [])
        if alike and (found := self._among(alike, changes)):
            return found[:1]
        others = (group for value, group in groups.items() if value > 0)
        return [each for group in others for each in self._among(group, changes)[:2]]

    def _among(
        self, group: list[Input], changes: Callable[[Sequence[Input]], bool | None]
    ) -> list[Input]:
        """Of inputs of one size. Some have to change together, as in a broadcast."""
        together = changes(group)
        if together is False or len(group) == 1:
            return group if together else []
        linked = []
        for each in group[:8]:
            alone = changes([each])
            if alone:
                return [each]
            linked += [each] if alone is None else []
        return linked if together else []

    def disagreement(self) -> Disagreement | None:
        """Two sizes of different operands, which the call takes once one fits the other."""
        operands = _by_operand(self.inputs)
        pairs = [
            (own, other)
            for first, second in itertools.permutations(operands, 2)
            for own in _distinct(first)
            for other in _distinct(second)
            if own[0].size != other[0].size and other[0].size > 1 and own[0].size > 0
        ]
        for own, other in pairs:
            for changed in [*([each] for each in own if own[1:]), own]:
                if self._accepts(changed, other[0].size) and self._are_tied(changed, other):
                    divides = self._accepts(changed, 2 * other[0].size)
                    return Disagreement(changed[0], other[0], divides)
        self._left = max(self._left, MAX_QUESTIONS // 2)
        for own, other in sorted(pairs, key=lambda pair: -pair[0][0].size):
            if self._accepts(own, own[0].size * other[0].size):
                return Disagreement(own[0], other[0], True)
        return None

    def _accepts(self, inputs: Sequence[Input], size: int) -> bool:
        return type(self._resized(inputs, size)) is not NoAnswer

    def _are_tied(self, own: list[Input], other: list[Input]) -> bool:
        """Not so where one happens to have a size that would do for the other."""
        third = own[0].size * other[0].size + 1
        return any(self._accepts([each], own[0].size) for each in other[:3]) or self._accepts(
            [*own, *other], third
        )

    def misfit(self) -> tuple[list[Hop], Property]:
        """An operand that would do with another dtype or rank, and one that has that."""
        self._left = MAX_QUESTIONS
        operands = [*operands_of(self._computation.call)][:4]
        dtypes = {
            *(found.dtype for _, _, found in operands),
            np.dtype("int32"),
            np.dtype("float32"),
        }
        for path, hop, found in operands:
            shape, dtype = found.shape, found.dtype
            others = [(DTYPE, ArrayType(shape, each)) for each in sorted(dtypes - {dtype}, key=str)]
            shapes = [shape[1:], shape[:-1], (1, *shape), (*shape, 1)]
            others += [(RANK, ArrayType(each, dtype)) for each in shapes if each != shape]
            for changed, other in others:
                if type(self._answer({path: Abstract(other)})) is not NoAnswer:
                    alike = (
                        h
                        for _, h, t in operands
                        if (t.shape, t.dtype) == (other.shape, other.dtype)
                    )
                    return [hop, *itertools.islice(alike, 1)], changed
        return [], RANK

    def decides_rank(self, path: Path, found: ArrayType, rank: int) -> bool:
        """Whether the result has other axes once this operand has one more."""
        answer = self._answer({path: Abstract(ArrayType((1, *found.shape), found.dtype))})
        return type(answer) is Abstract and len(answer.type.shape) != rank


def _with_size(term: Term, changed: Property, size: int) -> Term:
    if type(term) is Abstract:
        shape = tuple(size if at == changed.key else n for at, n in enumerate(term.type.shape))
        return Abstract(ArrayType(shape, term.type.dtype, term.type.weak), term.is_traced)
    if type(term) is Listed:
        return Listed(term.cls, (*term.items, *term.items[-1:] * MAX_LENGTH)[:size])
    return literal(size)


def _size_in(answer: Answer, position: int | None) -> int | None:
    if type(answer) is Abstract and position is not None:
        return answer.type.shape[position] if position < len(answer.type.shape) else -1
    return answer.value if type(answer) is Literal and type(answer.value) is int else None


def _by_operand(inputs: list[Input]) -> list[list[Input]]:
    """An array is one operand, and so is a layer or a shape."""
    groups: dict[object, list[Input]] = {}
    for each in inputs:
        is_array = type(each.term) is Abstract
        groups.setdefault(each.path if is_array else each.maker or each.path[:1], []).append(each)
    return [*groups.values()]


def _distinct(inputs: list[Input]) -> list[list[Input]]:
    groups: dict[int, list[Input]] = {}
    for each in inputs:
        groups.setdefault(each.size, []).append(each)
    return [*groups.values()]
