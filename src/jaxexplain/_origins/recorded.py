"""A side by JAX's own record of an array, which is exact through any library."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxexplain._jax.history import Making, history_of
from jaxexplain._origins.sides import Aspect, Property, Role, Step
from jaxexplain._source.cells import is_top_level
from jaxexplain._source.frames import Frame
from jaxexplain._source.instructions import site_of_instruction
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import ArrayType, array_type

MAX_OPERATIONS = 200


def recorded_step(array: object, wanted: Property, frames: Sequence[Frame]) -> Step | None:
    """The earliest line of the user's from which on the array has had this property."""
    found, making, last = array_type(array), history_of(array), None
    if found is None or making is None:
        return None
    for _ in range(MAX_OPERATIONS):
        site = next(_sites_of(making, frames), None)
        shown = making.type or (None if last else found)
        last = Step(site, Role.LOST, None, wanted, shown) if site else last
        earlier = [each for each in making.inputs if each.type and _has(each.type, wanted, found)]
        if not (earlier and earlier[0].stack):
            # An input of the trace has it already, so it was decided outside.
            is_made = making.inputs and making.type and not earlier
            return Step(last.site, Role.MADE, None, wanted, last.type) if last and is_made else last
        making = earlier[0]
    return last


def _has(other: ArrayType, wanted: Property, own: ArrayType) -> bool:
    if wanted.aspect is Aspect.AXIS and type(wanted.key) is int:
        return own.shape[wanted.key] in other.shape
    if wanted.aspect is Aspect.DTYPE:
        return bool(other.dtype == own.dtype)
    return other.shape == own.shape


def _sites_of(making: Making, frames: Sequence[Frame]) -> Iterator[Site]:
    """Innermost first. What is outside the top level of the program only started it."""
    for code, offset in making.stack:
        if site := site_of_instruction(code, offset, frames):
            yield site
        if is_top_level(code):
            return
