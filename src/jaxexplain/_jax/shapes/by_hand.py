"""The shapes that are worked out here: of operators and plain indexing, which are too frequent to
ask JAX about, and of `arange`, which may allocate. The dtypes are still JAX's."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from typing import TypeVar

import jax
import numpy as np

from jaxexplain._jax.shapes.asking import Answer, Context, NoAnswer, ask, described
from jaxexplain._jax.shapes.terms import Abstract, Applied, Literal, Term, applied, built, literal
from jaxexplain._values.arrays import ArrayType

Shape = tuple[int, ...]
F = TypeVar("F", bound=Callable[..., object])
_UFUNCS = {"sub": "subtract", "mul": "multiply", "truediv": "divide", "neg": "negative"}
_BY_HAND: set[object] = set()


class _Unanswered(Exception):
    def __init__(self, answer: NoAnswer) -> None:
        self.answer = answer


def by_hand(function: F) -> F:
    """It is given an `ArrayType` for each array, and returns one."""
    _BY_HAND.add(function)
    return function


def is_by_hand(call: Term) -> bool:
    function = call.function if type(call) is Applied else None
    return type(function) is Literal and function.value in _BY_HAND


def answer(call: Term, within: Context | None = None) -> Answer:
    if not is_by_hand(call):
        return ask(call, within)
    try:
        return described(built(call, lambda array: array.type))
    except _Unanswered as unanswered:
        return unanswered.answer


def refused() -> Exception:
    return _Unanswered(NoAnswer.REFUSED)


def not_known() -> Exception:
    return _Unanswered(NoAnswer.UNKNOWN)


def broadcast(shapes: Iterable[Shape]) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise refused() from None


def _scalar_result(function: Callable[..., object], *operands: object) -> ArrayType:
    """One question serves all shapes and all numbers."""

    strong = {each for each in operands if type(each) is ArrayType and not each.weak}
    dtypes = {each.dtype for each in operands if type(each) is ArrayType}
    is_real = all(type(each) in (ArrayType, int, float) for each in operands)
    if strong and is_real and dtypes == {np.dtype("float32")} and _keeps_floats(function):
        return ArrayType((), np.dtype("float32"))

    def scalar(operand: object) -> Term:
        if type(operand) is ArrayType:
            return Abstract(ArrayType((), operand.dtype, operand.weak))
        is_negative = type(operand) is int and operand < 0  # which an integer's power refuses
        return literal(type(operand)(-2 if is_negative else 2))  # type: ignore[call-arg]

    found = ask(applied(function, *map(scalar, operands)))
    if type(found) is not Abstract:
        raise _Unanswered(found if type(found) is NoAnswer else NoAnswer.UNKNOWN)
    return found.type


def _keeps_floats(function: Callable[..., object]) -> bool:
    """By NumPy's own table, for the function of the same name."""
    name = getattr(function, "__name__", "")
    twin = getattr(np, _UFUNCS.get(name, name), None)
    return isinstance(twin, np.ufunc) and f"{'f' * twin.nin}->f" in twin.types


@by_hand
def elementwise(function: Callable[..., object], *operands: object) -> ArrayType:
    """Of arrays and numbers."""
    shapes = {each.shape for each in operands if type(each) is ArrayType} - {()}
    if len({*map(len, shapes)}) > 1 and jax.config.jax_numpy_rank_promotion == "raise":  # type: ignore[attr-defined,unused-ignore]
        raise refused()
    shape = broadcast(shapes) if len(shapes) > 1 else next(iter(shapes), ())
    scalar = _scalar_result(function, *operands)
    return ArrayType(shape, scalar.dtype, scalar.weak)


@by_hand
def matmul(left: ArrayType, right: ArrayType) -> ArrayType:
    a, b = left.shape, right.shape
    if not (a and b) or a[-1] != b[-min(len(b), 2)]:
        raise refused()
    shape = (*broadcast([a[:-2], b[:-2]]), *a[-2:-1], *(b[-1:] if len(b) > 1 else ()))
    scalar = _scalar_result(operator.mul, left, right)
    return ArrayType(shape, scalar.dtype, scalar.weak)


@by_hand
def indexed(array: ArrayType, index: object) -> ArrayType:
    """By integers, slices of integers, None and `...`. An `ArrayType` stands for any integer."""
    items = list(index) if type(index) is tuple else [index]
    used = sum(item is not None and item is not ... for item in items)
    if used > len(array.shape) or sum(item is ... for item in items) > 1:
        raise refused()
    rest = iter(array.shape)
    shape: list[int] = []
    for item in items:
        if item is ...:
            shape += [next(rest) for _ in range(len(array.shape) - used)]
        elif item is None:
            shape.append(1)
        elif type(item) is slice and item.step != 0:
            shape.append(len(range(next(rest))[item]))
        elif type(item) is slice or not next(rest):
            raise refused()
    return ArrayType((*shape, *rest), array.dtype, array.weak)


@by_hand
def outer(first: ArrayType, second: ArrayType) -> ArrayType:
    """As a Jacobian has the axes of an output, and then those of an input."""
    return ArrayType(first.shape + second.shape, first.dtype)


@by_hand
def counted(*bounds: float) -> ArrayType:
    """`arange`, with no dtype."""
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if not step or not math.isfinite(count := (stop - start) / step):
        raise not_known()
    cls = int if all(type(bound) is int for bound in bounds) else float
    return ArrayType((max(math.ceil(count), 0),), jax.dtypes.canonicalize_dtype(cls))


@by_hand
def shaped(shape: object, dtype: np.dtype[np.generic]) -> ArrayType:
    """An array that is made to a shape, where JAX has no such function."""
    given = shape if isinstance(shape, list | tuple) else [shape]
    sizes = tuple(size for size in given if type(size) is int and size >= 0)
    if len(sizes) < len(given):
        raise not_known()
    return ArrayType(sizes, dtype)
