"""NumPy, whose shapes are those of JAX's functions of the same names, and whose sums make sizes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxexplain._guard import attempt
from jaxexplain._jax.shapes import by_hand
from jaxexplain._replay import arrays
from jaxexplain._replay.facts import (
    Array,
    Fact,
    Hop,
    How,
    Instance,
    Items,
    Library,
    NotKnown,
    Refusal,
    number,
    plain_number,
)
from jaxexplain._replay.invocation import MODELS, Invocation, Model, model
from jaxexplain._replay.libraries import call_pure
from jaxexplain._replay.questions import Encoded, applied, asked, call_of, encoded, fixed
from jaxexplain._values.objects import loaded

# These make or move items, so that any dtype comes through as it does in JAX.
_MOVING = """array asarray zeros ones empty full eye identity linspace logspace zeros_like ones_like
    empty_like full_like reshape transpose swapaxes moveaxis squeeze expand_dims ravel flip roll
    repeat tile pad take take_along_axis broadcast_to atleast_1d atleast_2d split array_split
    meshgrid diag tril triu sort copy argmax argmin argsort searchsorted float16 float32 float64
    int8 int16 int32 int64 uint8 uint32"""
_COMPUTING = """concatenate stack vstack hstack column_stack where clip abs sqrt exp log log1p log2
    sin cos tan tanh arctan2 hypot sign square maximum minimum floor ceil round sum mean std var
    max min prod cumsum diff dot matmul outer einsum any all isnan isfinite interp linalg.norm
    linalg.inv linalg.cholesky"""
_DEFER_TO_METHODS = "sum mean max min argmax argmin any all reshape transpose squeeze clip cumsum"
_TAKE_SHAPES = ("zeros", "ones", "empty", "full", "eye", "identity", "linspace", "logspace")
_OF_A_NUMBER: dict[str, Callable[[Any], object]] = {
    "ceil": lambda x: type(x)(math.ceil(x)),
    "floor": lambda x: type(x)(math.floor(x)),
    "sqrt": math.sqrt,
    "log2": math.log2,
}
_OF_INTEGERS: dict[str, Callable[[Any], object]] = {
    "prod": math.prod,
    "sum": sum,
    "cumsum": lambda sizes: [*itertools.accumulate(sizes)],
}
_FLOAT, _INT = np.dtype(float), np.dtype(int)
# Each method of a generator: the position of `size`, and the dtype that it draws.
_DRAWS = {
    **dict.fromkeys(("normal", "uniform", "gamma", "beta", "lognormal", "laplace"), (2, _FLOAT)),
    **dict.fromkeys(("random", "standard_normal"), (0, _FLOAT)),
    **dict.fromkeys(("integers", "randint", "binomial"), (2, _INT)),
    "exponential": (1, _FLOAT),
    "poisson": (1, _INT),
}


def _twin(name: str, is_moving: bool) -> Model:
    def run(call: Invocation) -> Hop:
        traced = [hop for hop in call.given if type(hop.fact) is Array and hop.fact.traced]
        if traced and name not in _DEFER_TO_METHODS.split():
            raise Refusal(*traced)
        is_foreign = any(
            type(h.fact) is Array and h.fact.library is Library.JAX for h in call.given
        )
        if (is_foreign and name not in ("array", "asarray")) or "out" in call.kwargs:
            raise NotKnown
        question = call_of(call, loaded(f"jax.numpy.{name}"))
        first = call.get(0)
        is_sequence = name.endswith(("stack", "concatenate", "array")) or name in _TAKE_SHAPES
        if first and type(first.fact) is Items and not is_sequence:
            given = [applied(jax.numpy.asarray, question.parts[1]), *question.parts[2:]]
            named = dict(zip(call.kwargs, given[len(call.args) :], strict=True))
            question = applied(question.parts[0], *given[: len(call.args)], **named)
        made = asked(call, question, Library.NUMPY)
        if not is_moving:
            inside = first.fact.items if first and type(first.fact) is Items else ()
            arrays.check_numpy_dtype(made, [*call.given, *inside], name in ("where", "mean", "sum"))
        return made

    return run


def _with_its_value(typed: Model, name: str) -> Model:
    """As in `np.prod(x.shape[1:])`."""

    def run(call: Invocation) -> Fact | Hop:
        made, fact = typed(call), call.need(0).fact
        if type(made) is not Hop or len(call.given) != 1:
            return made
        if name in _OF_A_NUMBER and (known := plain_number(fact)) is not None:
            return arrays.with_numbers(made, attempt(_OF_A_NUMBER[name], known))
        items = fact.items if type(fact) is Items and fact.is_whole else ()
        numbers = [plain_number(item.fact) for item in items]
        if name in _OF_INTEGERS and {*map(type, numbers)} == {int}:
            made.sources, made.label = tuple(items), None
            return arrays.with_numbers(made, _OF_INTEGERS[name](numbers))
        return made

    return run


for _name in (*_MOVING.split(), *_COMPUTING.split()):
    MODELS[f"numpy.{_name}"] = _twin(_name, _name in _MOVING.split())
for _name in (*_OF_A_NUMBER, *_OF_INTEGERS):
    MODELS[f"numpy.{_name}"] = _with_its_value(MODELS[f"numpy.{_name}"], _name)
    MODELS[f"jax.numpy.{_name}"] = _with_its_value(call_pure, _name)


@model("jax.numpy", "arange")
@model("numpy", "arange")
def counting(call: Invocation) -> Hop:
    library = Library.NUMPY if call.function is np.arange else Library.JAX
    for bound in call.args:
        arrays.check_number(bound)
    if not 0 < len(call.args) < 4 or any(plain_number(h.fact) is None for h in call.args):
        raise NotKnown
    bounds = [Encoded(fixed(plain_number(hop.fact)).term, hop) for hop in call.args]
    made = asked(call, applied(by_hand.counted, *bounds), library)
    if call.kwargs.keys() - {"dtype"}:
        raise NotKnown
    return _cast(call, made, call.kwargs["dtype"], library) if call.kwargs else made


def _cast(call: Invocation, array: Hop, dtype: Hop, library: Library) -> Hop:
    return asked(call, applied(jax.numpy.asarray, encoded(array), encoded(dtype)), library)


@model("jax.numpy", "shape ndim size")
@model("numpy", "shape ndim size")
def measured(call: Invocation) -> Hop:
    if len(call.given) > 1:
        raise NotKnown
    return arrays.attribute_of(call, call.need(0), call.known(0, Array), call.function.__name__)


def _drawing(position: int, dtype: np.dtype[Any]) -> Model:
    def run(call: Invocation) -> Fact | Hop:
        size = call.get(position, "size")
        if size is None or size.fact is None:
            if dtype is not _FLOAT or any(
                type(h.fact) not in (int, float, Array) for h in call.given
            ):
                raise NotKnown
            shaped = [h for h in call.given if type(h.fact) is Array and h.fact.type.shape]
            if len(shaped) > 1:
                raise NotKnown
            return (
                _cast(call, shaped[0], call.made(float), Library.NUMPY) if shaped else number(float)
            )
        made = _shaped(call, encoded(size), dtype)
        return (
            _cast(call, made, call.kwargs["dtype"], Library.NUMPY)
            if "dtype" in call.kwargs
            else made
        )

    return run


def _shaped(call: Invocation, shape: Encoded, dtype: np.dtype[Any]) -> Hop:
    narrow = fixed(jax.dtypes.canonicalize_dtype(dtype))
    return asked(call, applied(by_hand.shaped, shape, narrow), Library.NUMPY)


def _by_sizes(call: Invocation) -> Fact | Hop:
    return _shaped(call, encoded(call.pair(*call.args)), _FLOAT) if call.args else number(float)


def _permuted(call: Invocation) -> Hop:
    given = call.need(0)
    if type(given.fact) is Array and given.fact.type.shape and given.fact.library is Library.NUMPY:
        return call.made(Array(given.fact.type, Library.NUMPY), given, how=How.LIKE)
    call.known(0, int)
    return _shaped(call, encoded(given), _INT)


def _chosen(call: Invocation) -> Hop:
    among = call.need(0).fact
    if not all(
        type(each.fact) is int
        for each in (among.items if type(among) is Items and among.is_whole else call.args[:1])
    ):
        raise NotKnown
    return _shaped(call, encoded(call.need(1, "size")), _INT)


_GENERATOR: dict[str, Model] = {name: _drawing(*how) for name, how in _DRAWS.items()}
_GENERATOR |= {"rand": _by_sizes, "randn": _by_sizes, "permutation": _permuted, "choice": _chosen}
MODELS.update({f"numpy.random.{name}": run for name, run in _GENERATOR.items()})


@model("numpy.random", "default_rng RandomState")
def generator(call: Invocation) -> Instance:
    methods = {name: call.native(name, run) for name, run in _GENERATOR.items()}
    return Instance(None, methods, is_open=True)
