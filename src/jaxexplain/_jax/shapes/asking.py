"""The one place where JAX is asked what a call gives."""

from __future__ import annotations

import enum
import functools
import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeAlias

import jax
import numpy as np

from jaxexplain._jax.shapes.quiet import TooLong, bounded, quietly
from jaxexplain._jax.shapes.terms import (
    Abstract,
    Applied,
    Listed,
    Literal,
    Opaque,
    Term,
    built,
    literal,
    walk,
)
from jaxexplain._values.arrays import ArrayType, array_type, is_array

LARGE = 512  # a size from which a function that loops over it in Python takes too long
MAX_PARTS = 256
_SCALARS = (bool, int, float, complex, str, type(None))
_REFUSALS = (TypeError, ValueError, IndexError, AssertionError, ZeroDivisionError, KeyError)
# JAX has no class for many of its errors about a tracer that stands for a size or an axis.
_NEEDS_A_VALUE = re.compile(r"[Tt]race[dr]|[Cc]oncret|hashable|static")
_NEEDS_A_CONTEXT = re.compile(r"mesh|axis name|hk\.transform")


class NoAnswer(enum.Enum):
    REFUSED = "the real call is sure to raise"
    UNKNOWN = "that depends on values, or on where the call is made"


Answer: TypeAlias = Term | NoAnswer
Context: TypeAlias = Callable[[Callable[[], object]], object]
"""Runs a call where its library needs it to be, as inside `hk.transform`."""


def ask(call: Term, within: Context | None = None) -> Answer:
    """The call may hold only what `pure.is_pure` admits, so nothing of the user's is run."""
    settings = ("enable_x64", "numpy_rank_promotion", "numpy_dtype_promotion", "default_prng_impl")
    return _asked(call, within, *(getattr(jax.config, f"jax_{name}") for name in settings))


@functools.lru_cache(maxsize=4096)
def _asked(call: Term, within: Context | None, *_settings: object) -> Answer:
    terms = [*walk(call)]
    arrays = [term for term in terms if type(term) is Abstract]
    sizes = [size for each in arrays for size in each.type.shape]
    sizes += [term.value for term in terms if type(term) is Literal and type(term.value) is int]
    answers: list[Term] = []

    def trace(*tracers: object) -> None:
        given = iter(tracers)
        make = functools.partial(built, call, lambda _: next(given))
        answers.append(described(within(make) if within else make()))

    try:
        with quietly(), bounded() if max(map(abs, sizes), default=0) > LARGE else nullcontext():
            jax.eval_shape(trace, *(_struct(each.type) for each in arrays))
    except TooLong:
        return NoAnswer.UNKNOWN
    except Exception as error:
        return _judged(error, all(each.is_traced or _is_key(each) for each in arrays))
    return answers[0]


def _is_key(array: Abstract) -> bool:
    """Which is no size or axis, whatever its value."""
    return array.type.has(jax.dtypes.prng_key)


def _struct(found: ArrayType) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(found.shape, found.dtype, weak_type=found.weak)  # type: ignore[no-untyped-call,unused-ignore]


def _judged(error: Exception, are_all_traced: bool) -> NoAnswer:
    text = str(error)
    is_own = type(error).__module__.partition(".")[0] not in ("builtins", "jaxlib")
    is_value_needed = isinstance(error, jax.errors.JAXTypeError | jax.errors.JAXIndexError)
    if is_value_needed or _NEEDS_A_VALUE.search(text):
        return NoAnswer.REFUSED if are_all_traced else NoAnswer.UNKNOWN
    is_refusal = (is_own or isinstance(error, _REFUSALS)) and not _NEEDS_A_CONTEXT.search(text)
    return NoAnswer.REFUSED if is_refusal else NoAnswer.UNKNOWN


def described(value: object) -> Term:
    """A result as a term, which keeps no tracer."""
    cls = type(value)
    if cls in _SCALARS or isinstance(value, np.dtype):
        return literal(value)
    if found := value if type(value) is ArrayType else is_array(value) and array_type(value):
        return Abstract(found)
    if isinstance(value, list | tuple) and (cls in (list, tuple) or hasattr(cls, "_fields")):
        if len(value) > MAX_PARTS:
            raise TooLong
        return Listed(cls, tuple(map(described, value)))
    if type(value) is dict and all(type(key) is str for key in value):
        return Applied(literal(dict), (), tuple((k, described(v)) for k, v in value.items()))
    return Opaque(cls)
