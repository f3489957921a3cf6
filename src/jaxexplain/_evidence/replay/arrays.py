"""Arrays in a replay: the bridge to the table of operations."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import jax
import numpy as np

from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    JAX,
    NUMPY,
    PYTHON,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    Refusal,
    Unknown,
    number,
    plain_number,
)
from jaxexplain._evidence.replay.invocation import MODELS, Invocation, Model, model
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.operations.creation import from_data
from jaxexplain._jax.operations.indexing import indexed, updated
from jaxexplain._jax.operations.rearranging import reshape, swapaxes, transpose
from jaxexplain._jax.operations.table import (
    OPERATIONS,
    Convertible,
    Counted,
    NotKnown,
    Other,
    Refused,
    Size,
    Traced,
    derived,
    kind,
)
from jaxexplain._values.arrays import ArrayType
from jaxexplain._values.objects import defines
from jaxexplain._values.records import is_users_class

MAX_SPREAD = 64
MAX_SIZE = 2**31
_UPDATES = ("set", "add", "subtract", "multiply", "mul", "divide", "power", "min", "max")


class Operands:
    """Turns hops into what the table takes, and remembers which hop each came from."""

    def __init__(self, converts: bool = False) -> None:
        self.converts = converts
        self.hops: dict[int, tuple[Hop, Any]] = {}
        self.libraries: set[str] = set()
        self.traced: Hop | None = None

    def plain(self, hop: Hop) -> Any:
        fact = hop.fact
        cls = type(fact)
        made: Any = fact
        if cls is Array:
            self.libraries.add(fact.library)
            made = fact.type
            if fact.traced:
                self.traced, made = hop, Traced(made.shape, made.dtype, made.weak)
            elif type(fact.numbers) is int:
                made = Size(fact.numbers, hop)
            elif type(fact.numbers) is list:
                made = Convertible(Size(each, hop) for each in fact.numbers)
                made.count_of = len(made)
        elif cls is int:
            made = Size(fact, hop)
        elif cls is Unknown:
            return UNKNOWN
        elif cls is Items:
            made = self._sequence(hop)
        elif cls is slice:
            made = slice(
                *(each and self.plain(each) for each in (fact.start, fact.stop, fact.step))
            )
        elif cls is Instance and fact.is_tuple:
            made = tuple(map(self.plain, fact.fields.values()))
        elif cls is Instance and not _is_never_an_array(fact):
            return UNKNOWN
        elif cls in (Instance, Entries, Function, Native):
            made = Other()
        self.hops.setdefault(id(made), (hop, made))
        return made

    def _sequence(self, hop: Hop) -> Any:
        held = hop.fact
        if held.count is None or (held.count and not held.items):
            return UNKNOWN
        if held.cls not in (list, tuple, range):
            return Other()
        items = [*map(self.plain, held.items)]
        if self.converts and any(item is None or type(item) in (str, Other) for item in items):
            return UNKNOWN  # NumPy has arrays of anything
        items += items[-1:] * (min(held.count, MAX_SPREAD) - len(items))
        if held.cls is tuple and held.is_whole and not self.converts:
            return tuple(items)
        made = Convertible(items) if self.converts else Counted(items)
        made.count_of = held.count if type(held.count) is Size else Size(held.count, hop)
        return made

    def refusal(self, refused: Refused, given: Sequence[Hop]) -> Refusal:
        found = [self.hops[id(each)][0] for each in refused.operands if id(each) in self.hops]
        return Refusal(*(dict.fromkeys(found) or given), sizes=refused.sizes)


def _is_never_an_array(instance: Instance) -> bool:
    cls = instance.cls
    if cls is None:
        return instance.state is not None
    protocols = ("__array__", "__jax_array__", "__array_ufunc__", "__radd__", "__index__")
    is_box = instance.is_open and not is_users_class(cls) and instance.state is None
    return not is_box and not any(defines(cls, name) for name in protocols)


def apply(
    call: Invocation,
    entry: Callable[..., Any],
    args: Sequence[Hop],
    kwargs: dict[str, Hop] | None = None,
    library: str | None = None,
) -> Hop:
    """The result of an entry of the table. Its library is by default that of the operands."""
    given = (*args, *(kwargs or {}).values())
    key = _types_of(entry, given, kwargs, library) if call.machine.changes else None
    if known := key and call.machine.program.results.get((key, call.machine.is_staging)):
        return Hop(known, How.COMPUTED, call.node, call.scope, given)
    is_numpys = library is NUMPY or (library is None and _is_numpy_alone(given))
    operands = Operands(converts=is_numpys and entry not in (indexed, updated))
    positional = [operands.plain(hop) for hop in args]
    named = {name: operands.plain(hop) for name, hop in kwargs.items()} if kwargs else {}
    if library is NUMPY and operands.traced and entry not in _DEFERS_TO_METHOD:
        raise Refusal(operands.traced)
    try:
        result = entry(*positional, **named)
    except Refused as refused:
        raise operands.refusal(refused, given) from None
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        raise NotKnown from None  # it takes arguments that the table does not list
    if library is None or operands.traced:
        library = next((each for each in (JAX, NUMPY) if each in operands.libraries), PYTHON)
    traced = library is JAX and (operands.traced is not None or call.machine.is_staging)
    made = wrapped(call, result, given, library, traced)
    if key and type(result) is ArrayType and (result.shape or kind(result.dtype) != "i"):
        call.machine.program.results[key, call.machine.is_staging] = made.fact
    return made


def _types_of(entry: Any, given: Sequence[Hop], kwargs: Any, library: str | None) -> Hashable:
    """What a result depends on in a trial, which has no use for the origins of its sizes."""
    types: list[Any] = [entry, library, *(kwargs or ())]
    for hop in given:
        fact = hop.fact
        if type(fact) is Array and fact.numbers is None:
            types += fact.type.shape, id(fact.type.dtype), fact.type.weak, fact.library, fact.traced
        elif type(fact) in CONSTANTS:
            types += type(fact), fact
        else:
            return None
    return tuple(types)


_DEFERS_TO_METHOD = {
    OPERATIONS[f"jax.numpy.{name}"]
    for name in [
        "sum",
        "mean",
        "max",
        "argmax",
        "any",
        "reshape",
        "transpose",
        "squeeze",
        "clip",
        "cumsum",
        "swapaxes",
        "take",
    ]
}


def _is_numpy_alone(given: Sequence[Hop]) -> bool:
    libraries = {hop.fact.library for hop in given if type(hop.fact) is Array}
    return NUMPY in libraries and JAX not in libraries


def wrapped(
    call: Invocation, result: Any, sources: Sequence[Hop], library: str = JAX, traced: bool = False
) -> Hop:
    if isinstance(result, ArrayType):
        if type(result) is Traced:
            result = ArrayType(result.shape, result.dtype, result.weak)
        return call.made(Array(result, library, traced), *sources)
    if type(result) in (list, tuple):
        items = [wrapped(call, each, sources, library, traced) for each in result]
        return call.made(Items(type(result), items), *sources)
    return call.made(result, *sources) if type(result) in CONSTANTS else call.unknown(*sources)


def with_numbers(made: Hop, numbers: Any) -> Hop:
    """A result whose contents are known too, where they could serve as sizes."""
    fact, held = made.fact, numbers if type(numbers) is list else [numbers]
    are_sizes = all(type(each) in (int, float) and abs(each) < MAX_SIZE for each in held)
    if type(fact) is Array and not fact.traced and are_sizes:
        made.fact = Array(fact.type, fact.library, numbers=numbers)
    return made


def _modelled(entry: Callable[..., Any], library: str) -> Model:
    return lambda call: apply(call, entry, call.args, call.kwargs, library)


for _name, _entry in OPERATIONS.items():
    MODELS[_name] = _modelled(_entry, NUMPY if _name.startswith("numpy.") else JAX)
    if _name.startswith(("jax.numpy.", "jax.scipy.")):
        MODELS.setdefault(_name.removeprefix("jax."), _modelled(_entry, NUMPY))


@model("jax.numpy", "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint32 bool_")
def scalar_type(call: Invocation) -> Hop:
    return apply(call, from_data, [call.need(0), call.callee], library=JAX)


@model("numpy", "float16 float32 float64 int8 int16 int32 int64 uint8 uint32")
def numpy_scalar_type(call: Invocation) -> Hop:
    return apply(call, from_data, [call.need(0), call.callee], library=NUMPY)


@model("jax.numpy", "shape ndim size")
@model("numpy", "shape ndim size")
def measured(call: Invocation) -> Hop:
    if type(call.need(0).fact) is not Array or len(call.given) > 1:
        raise NotKnown
    return attribute_of(call, call.need(0), call.callee.fact.__name__)


@model("numpy.random", "default_rng RandomState")
def generator(call: Invocation) -> Instance:
    names = (name for name in OPERATIONS if name.startswith("numpy.random."))
    methods = {name.rpartition(".")[2]: call.native(name, MODELS[name]) for name in names}
    return Instance(None, methods, is_open=True, state="generator")


def size_hop(call: Invocation, owner: Hop, size: int) -> Hop:
    """A size as a Python integer. The hops that gave it come before the array that has it."""
    return call.made(int(size), *getattr(size, "origins", ()), owner, how=How.SIZED)


def attribute_of(call: Invocation, owner: Hop, name: str) -> Hop:
    array: Array = owner.fact
    shape = array.type.shape
    if array.library is PYTHON:
        if hasattr(0.0, name) or hasattr(0, name):
            raise NotKnown
        raise Refusal(owner)
    match name:
        case "shape":
            return call.made(Items(tuple, [size_hop(call, owner, n) for n in shape]), owner)
        case "ndim":
            return call.made(len(shape), owner)
        case "size":
            return size_hop(call, owner, derived(array.type.size, shape))
        case "dtype" if isinstance(array.type.dtype, np.dtype):
            return call.made(array.type.dtype, owner)
        case "T":
            return apply(call, transpose, [owner])
        case "mT":
            return apply(call, lambda a: swapaxes(a, -1, -2), [owner])
        case "real" | "imag":
            return apply(call, OPERATIONS["jax.numpy.real"], [owner])
        case "value":  # of a library's variable, which a replay takes for its array
            return call.made(array, owner, how=How.READ)
        case "at" if array.library is JAX:
            return call.made(_updater(call, owner), owner)
        case "block_until_ready":
            return call.native(name, lambda _: owner, owner)
    if not hasattr(np.ndarray, name) and not (array.library is JAX and hasattr(jax.Array, name)):
        raise Refusal(owner)
    return call.made(Native(name, lambda inner: _call_method(inner, owner, name), owner), owner)


def _call_method(call: Invocation, owner: Hop, name: str) -> Any:
    array: Array = owner.fact
    if name in ("item", "tolist"):
        if array.traced or (name == "item" and array.type.size != 1 and not call.args):
            raise Refusal(owner)
        if plain_number(array) is not None:
            return call.made(array.numbers, owner)
        return _as_python(call, owner, array.type.shape if name == "tolist" else ())
    if name in ("reshape", "transpose") and len(call.args) > 1:
        entry = reshape if name == "reshape" else transpose
        return apply(call, lambda a, *sizes: entry(a, sizes), [owner, *call.args])
    if f"jax.numpy.{name}" not in OPERATIONS or (name == "sort" and array.library is NUMPY):
        raise NotKnown
    return apply(call, OPERATIONS[f"jax.numpy.{name}"], [owner, *call.args], call.kwargs)


def _as_python(call: Invocation, owner: Hop, shape: tuple[int, ...]) -> Hop:
    if not shape:
        return call.made(number(int if kind(owner.fact.type.dtype) in "ib" else float), owner)
    return call.made(Items(list, [_as_python(call, owner, shape[1:])], shape[0], True), owner)


def _updater(call: Invocation, owner: Hop) -> Instance:
    def select(selection: Invocation) -> Instance:
        index = selection.need(0)

        def update(inner: Invocation) -> Hop:
            return apply(inner, updated, [owner, index, inner.need(0, "values")])

        methods = dict.fromkeys(_UPDATES, selection.native("update", update, owner, index))
        methods["get"] = selection.native("get", lambda inner: item_of(inner, owner, index), owner)
        return Instance(None, methods, is_open=True, state="selection")

    return Instance(None, {"__getitem__": call.native("at", select, owner)}, state="at")


def item_of(call: Invocation, owner: Hop, index: Hop) -> Hop:
    is_list = type(index.fact) is Items and index.fact.cls is list
    if owner.fact.library is PYTHON or (is_list and owner.fact.library is JAX):
        raise Refusal(owner, index)
    library = NUMPY if owner.fact.library is NUMPY else None
    return apply(call, indexed, [owner, index], library=library)


def store_into(call: Invocation, owner: Hop, index: Hop, value: Hop) -> None:
    if owner.fact.library is NUMPY and type(value.fact) is not Items:
        apply(call, updated, [owner, index, value], library=NUMPY)


def rows_of(call: Invocation, hop: Hop) -> Items:
    array: Array = hop.fact
    if not array.type.shape:
        raise Refusal(hop)
    row = Array(ArrayType(array.type.shape[1:], array.type.dtype), array.library, array.traced)
    count = array.type.shape[0]
    return Items(tuple, [call.made(row, hop)] if count else [], count, repeats=True)


def check_number(hop: Hop, kinds: str = "bif") -> None:
    """Refuse what Python cannot take for one number."""
    fact = hop.fact
    if type(fact) is Array:
        is_one = not fact.type.shape or (fact.library != "jax" and fact.type.size == 1)
        if fact.traced or not is_one or kind(fact.type.dtype) not in kinds + "?":
            raise Refusal(hop)
    elif type(fact) in (Items, Entries, Function, Native, type(None)) or (
        type(fact) is float and "f" not in kinds
    ):
        raise Refusal(hop)
