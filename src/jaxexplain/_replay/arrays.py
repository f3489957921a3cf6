"""Arrays in a replay: their operators, attributes, items and rows."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

import jax
import numpy as np

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.shapes import by_hand
from jaxexplain._replay.facts import (
    VARIABLE,
    Array,
    Entries,
    Extent,
    Fact,
    Function,
    Hop,
    How,
    Items,
    Library,
    Mapped,
    Native,
    NotKnown,
    Refusal,
    Slice,
    number,
    plain_number,
)
from jaxexplain._replay.invocation import Invocation
from jaxexplain._replay.questions import Encoded, applied, asked, encoded, fixed, member_of, pending
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.cheap import is_cheap

MAX_SIZE = 2**31
_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
# With these a mask or a narrow integer gives NumPy's wide types, and so JAX's default ones.
_SCALING = (operator.add, operator.sub, operator.mul, operator.truediv)
# NumPy's that give what JAX's of the same name give.
_SHARED_METHODS = frozenset(
    {"sum", "mean", "max", "min", "std", "var", "prod", "argmax", "argmin", "any", "all", "dot"}
    | {"reshape", "transpose", "swapaxes", "squeeze", "ravel", "flatten", "repeat", "take"}
    | {"astype", "copy", "clip", "round", "cumsum", "argsort"}
)


def kind(dtype: object) -> str:
    """NumPy's letter for a dtype, with "i" for unsigned ones too, and "k" for a key's."""
    return {"V": "f", "u": "i"}.get(dtype.kind, dtype.kind) if isinstance(dtype, np.dtype) else "k"


def library_of(given: Sequence[Hop]) -> Library:
    found = {hop.fact.library for hop in given if type(hop.fact) is Array}
    return next((each for each in Library if each in found), Library.PYTHON)


def operated(call: Invocation, function: Callable[..., object], operands: Sequence[Hop]) -> Hop:
    """An operator on arrays and numbers."""
    library, facts = library_of(operands), [each.fact for each in operands]
    if library is Library.PYTHON:
        return call.made(_on_numbers(function, facts), *operands)
    if function is not operator.matmul:
        question = applied(by_hand.elementwise, fixed(function), *map(_typed, operands))
    elif all(type(fact) is Array for fact in facts):
        question = applied(by_hand.matmul, *map(_typed, operands))
    else:
        raise Refusal(*operands)
    made = asked(call, question, library)
    if library is Library.NUMPY:
        check_numpy_dtype(made, operands, function in _SCALING)
    numbers = [*map(plain_number, facts)]
    if None in numbers or not is_cheap(function, numbers):
        return made
    return with_numbers(made, attempt(function, *numbers))


def _typed(operand: Hop) -> Encoded:
    fact = operand.fact
    if type(fact) is Array and fact.numbers is not None:
        bare = Hop(Array(fact.type, fact.library), How.READ, None, operand.scope, (operand,))
        return encoded(bare)._replace(hop=operand)
    return encoded(operand)


def check_numpy_dtype(made: Hop, given: Sequence[Hop], may_scale: bool = False) -> None:
    """NumPy promotes as JAX does, up to 32 bits, unless narrow or 64-bit types are mixed."""
    arrays = [h.fact for h in given if type(h.fact) is Array and h.fact.library is Library.NUMPY]
    dtypes = {each.type.dtype for each in arrays}
    result = made.fact.type.dtype if type(made.fact) is Array else None
    is_odd = any(each.itemsize != 4 for each in dtypes)
    is_scaled = may_scale and result == np.float32 and all(each.kind in "iub" for each in dtypes)
    is_masked = may_scale and all(each.itemsize == 4 or each.kind == "b" for each in dtypes)
    if is_odd and not (is_scaled or is_masked) and (dtypes - {result} and result != np.bool_):
        raise NotKnown


def _on_numbers(function: Callable[..., object], facts: Sequence[Fact]) -> Array:
    """Of which one at least has no known value."""
    classes = [
        {"b": bool, "i": int, "f": float, "c": complex}[kind(fact.type.dtype)]
        if type(fact) is Array
        else type(fact)
        for fact in facts
    ]
    is_safe_power = type(facts[-1]) is int and facts[-1] >= 0
    result = attempt(function, *(cls(1) for cls in classes))
    if result is UNKNOWN or (function is operator.pow and not is_safe_power):
        raise NotKnown
    return number(type(result))


def with_another(call: Invocation, function: Callable[..., object], operands: Sequence[Hop]) -> Hop:
    """An operator on an array and something that is neither an array nor a number."""
    others = [each for each in operands if type(each.fact) is not Array]
    is_data = type(others[0].fact) in (Items, Entries, Function, Native, str, type(None))
    is_repeat = function is operator.mul and type(others[0].fact) in (Items, str)
    is_refused = is_data and not (is_repeat and type(others[0].fact) is str)
    if library_of(operands) is Library.JAX and is_refused and function not in _COMPARISONS[:2]:
        raise Refusal(*others)
    return call.unknown(*operands)


def with_numbers(made: Hop, numbers: object) -> Hop:
    """A result whose contents are known too, where they could serve as sizes."""
    fact, held = made.fact, numbers if type(numbers) is list else [numbers]
    are_sizes = all(
        (type(each) is int or type(each) is float) and abs(each) < MAX_SIZE for each in held
    )
    if type(fact) is Array and not fact.traced and are_sizes and fact.type.dtype.itemsize >= 4:
        made.fact = Array(fact.type, fact.library, numbers=numbers)  # type: ignore[arg-type]
    return made


def size_of(call: Invocation, owner: Hop, array: Array, axis: int) -> Hop:
    return call.made(array.type.shape[axis], owner, how=How.SIZED, label=axis)


def attribute_of(call: Invocation, owner: Hop, array: Array, name: str) -> Hop:
    shape, library = array.type.shape, array.library
    if library is Library.PYTHON:
        if hasattr(0.0, name) or hasattr(0, name):
            raise NotKnown
        raise Refusal(owner)
    sizes = (size_of(call, owner, array, axis) for axis in range(len(shape)))
    match name:
        case "shape":
            return call.made(Items(tuple, [*sizes]), owner, how=How.SIZED, label=name)
        case "ndim":
            return call.made(len(shape), owner, how=How.SIZED, label=name)
        case "size":
            return call.made(array.type.size, *sizes, owner)
        case "dtype" if library is Library.JAX and isinstance(array.type.dtype, np.dtype):
            return call.made(array.type.dtype, owner, how=How.SIZED, label=name)
        case "T" | "mT" | "real" | "imag":
            return asked(call, applied(getattr, _typed(owner), fixed(name)), library)
        case "value" if is_variable(owner):
            return call.made(array, owner, how=How.READ)
        case "at" if library is Library.JAX:
            return pending(call, applied(getattr, _typed(owner), fixed(name)))
        case "block_until_ready":
            return call.native(name, lambda _: owner, owner)
        case "item" | "tolist":
            return call.native(name, lambda inner: _to_python(inner, owner, array, name), owner)
    if name in _SHARED_METHODS or (library is Library.JAX and _is_method(name)):
        method = member_of(call, owner, name, library)
        return call.made(_checked(method, owner) if library is Library.NUMPY else method, owner)
    if hasattr(np.ndarray, name) or (library is Library.JAX and hasattr(jax.Array, name)):
        raise NotKnown
    # A variable of a library's has more attributes.
    raise NotKnown if is_variable(owner) else Refusal(owner)


def is_variable(hop: Hop) -> bool:
    return any(each.label is VARIABLE for each in hop.aliases())


def _is_method(name: str) -> bool:
    return callable(getattr(np.ndarray, name, None)) and name not in ("tobytes", "dump", "tofile")


def _checked(method: Native, owner: Hop) -> Native:
    def run(call: Invocation) -> Fact | Hop:
        made = method.run(call)
        if type(made) is Hop and method.name != "astype":
            check_numpy_dtype(made, [owner, *call.given], method.name in ("mean", "std", "sum"))
        return made

    return Native(method.name, run, owner)


def _to_python(call: Invocation, owner: Hop, array: Array, name: str) -> Hop:
    if array.traced or (name == "item" and array.type.size != 1 and not call.args):
        raise Refusal(owner)
    cls = {"b": bool, "i": int, "f": float, "c": complex}.get(kind(array.type.dtype))
    if cls is None:
        raise NotKnown
    known = plain_number(array)
    made = call.made(known if type(known) is int is cls else number(cls), owner)
    for axis in reversed(range(len(array.type.shape) if name == "tolist" else 0)):
        if made.fact is not None and type(made.fact) is Items:
            raise NotKnown  # the rows would be one list
        count = array.type.shape[axis]
        made = call.made(Items(list, [], made, count, (Extent(owner, axis),), True), owner)
    return made


def item_of(call: Invocation, owner: Hop, array: Array, index: Hop) -> Hop:
    if array.library is Library.PYTHON:
        raise Refusal(owner, index)
    listed = index.fact.items if type(index.fact) is Items and index.fact.cls is tuple else [index]
    if array.library is Library.NUMPY and any(
        type(h.fact) is Array and h.fact.traced for h in listed
    ):
        raise Refusal(owner, index)
    bounds = (b.fact for each in listed if type(each.fact) is Slice for b in each.fact.bounds)
    if any(type(each) is Array and not each.traced and each.numbers is None for each in bounds):
        raise NotKnown
    is_plain = all(_is_plain_index(each.fact) for each in listed)
    function = by_hand.indexed if is_plain else operator.getitem
    return asked(call, applied(function, _typed(owner), encoded(index)), array.library)


def _is_plain_index(fact: Fact) -> bool:
    if type(fact) is Slice:
        return all(bound.fact is None or type(bound.fact) is int for bound in fact.bounds)
    is_integer = (
        type(fact) is Array and fact.library is Library.PYTHON and kind(fact.type.dtype) == "i"
    )
    return fact is None or fact is ... or type(fact) is int or is_integer


def rows_of(call: Invocation, hop: Hop, array: Array) -> Items:
    found = array.type
    if not found.shape:
        raise Refusal(hop)
    row = Array(ArrayType(found.shape[1:], found.dtype, found.weak), array.library, array.traced)
    rest = call.made(row, hop, how=How.SLICED, label=Mapped("", 0))
    return Items(tuple, [], rest, found.shape[0], (Extent(hop, 0),), repeats=True)


def check_number(hop: Hop, kinds: str = "bif") -> None:
    """Refuse what Python cannot take for one number."""
    fact = hop.fact
    if type(fact) is Array:
        is_one = not fact.type.shape or (fact.library is not Library.JAX and fact.type.size == 1)
        if fact.traced or not is_one or kind(fact.type.dtype) not in kinds:
            raise Refusal(hop)
    elif type(fact) in (Items, Entries, Function, Native, type(None)) or (
        type(fact) is float and "f" not in kinds
    ):
        raise Refusal(hop)
