"""The one limit on what a diagnosis computes from the user's numbers, texts and lists."""

from __future__ import annotations

import operator
from collections import OrderedDict, deque
from collections.abc import Sequence

MAX_ITEMS = 1_000  # items and characters, of all operands together and of a result
MAX_BITS = 64  # of an integer, and so the largest exponent, shift or number of digits

_TEXTS = (str, bytes, bytearray)
_COLLECTIONS = (list, tuple, set, frozenset, deque, dict, OrderedDict)
_CONSTANT_TIME = (len, type, id, bool, operator.not_, operator.is_, operator.is_not)
_RAISE_TO_A_POWER = (pow, round, operator.pow, operator.lshift)


def is_cheap(function: object, operands: Sequence[object]) -> bool:
    """Whether a builtin or an operator takes little time and memory on these operands."""
    if _is_among(function, _CONSTANT_TIME):
        return True
    size = _size(operands)
    counts = [abs(each) for each in operands if type(each) is int]
    if size > MAX_ITEMS:
        return False
    if _is_among(function, _RAISE_TO_A_POWER):
        return all(abs(each) <= MAX_BITS for each in operands[1:] if type(each) is int)
    if function is operator.mul and len(counts) == 1:
        return (size - len(operands)) * counts[0] <= MAX_ITEMS
    # A format can ask for any width.
    return not (function is operator.mod and _is_among(type(operands[0]), _TEXTS))


def _size(operands: Sequence[object]) -> int:
    """The items and characters in them, counted no further than the limit."""
    pending, total = list(operands), len(operands)
    for each in pending:
        cls = type(each)
        if cls is int:
            total += MAX_ITEMS * (each.bit_length() > MAX_BITS)  # type: ignore[attr-defined]
        elif _is_among(cls, (*_TEXTS, range)):
            total += len(each[: MAX_ITEMS + 1])  # type: ignore[index]
        elif _is_among(cls, _COLLECTIONS):
            total += len(each)  # type: ignore[arg-type]
            if total <= MAX_ITEMS:
                pending += each  # type: ignore[arg-type]
                pending += each.values() if isinstance(each, dict) else ()
        if total > MAX_ITEMS:
            break
    return total


def _is_among(value: object, known: Sequence[object]) -> bool:
    """By identity, since `in` would call the `__eq__` of the user's class or metaclass."""
    return any(value is each for each in known)
