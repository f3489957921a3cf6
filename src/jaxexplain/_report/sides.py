"""The words for the sides."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from jaxexplain._diagnosis import Mark, Trail
from jaxexplain._origins.following import amount_of
from jaxexplain._origins.sides import Aspect, Role, Side, Step
from jaxexplain._replay.facts import Array, Hop, How, Library, Mapped
from jaxexplain._source.cells import rerun_as
from jaxexplain._source.history import History
from jaxexplain._source.privacy import Privacy
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import ArrayType, dtype_name
from jaxexplain._values.trees import key_text

MAX_LINES = 8  # a report that sends its reader to more lines than this points at none
MAX_PER_SIDE = 5
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "floats", "c": "complex numbers"}


def trails_of(
    sides: Sequence[Side], marked: Sequence[Site], privacy: Privacy, history: History
) -> Iterator[Trail]:
    """`marked` are the places that the report shows anyway, the failing one first."""

    def is_changed(step: Step) -> bool | None:
        return history.is_changed(step.site.source, step.site.lines)

    def weight(step: Step) -> tuple[bool, bool, bool]:
        return (
            step.role in (Role.WRITTEN, Role.LOST, Role.MADE)
            or (step.role is Role.STORED and step.is_direct),
            bool(is_changed(step)),
            step.is_direct,
        )

    cited = {site.where for site in marked}
    shown = [_lines_of(side, marked[:1]) for side in sides]
    if len(shown) == 2:  # a line that both come from explains no difference
        shared = {step.site for step in shown[0]} & {step.site for step in shown[1]}
        shown = [[s for s in lines if s.site not in shared] or lines[-1:] for lines in shown]
    while shown:
        longest = max(shown, key=len)
        count = len(cited | {step.site.where for lines in shown for step in lines})
        if len(longest) <= MAX_PER_SIDE and count <= MAX_LINES:
            break
        longest.remove(min([*longest[1:], longest[0]], key=weight))
    told: set[Site] = set()
    for side, lines in zip(sides, shown, strict=True):
        marks = [
            Mark(
                privacy.location(step.site),
                step.label or _label(step),
                step.site in told,
                is_changed(step),
                None if step.site.source.encoding else rerun_as(step.site.source.text),
            )
            for step in lines
        ]
        told |= {step.site for step in lines}
        if marks:
            yield Trail(_heading(side), tuple(marks))


def _lines_of(side: Side, failing: Sequence[Site]) -> list[Step]:
    """One step for each line: the earliest, which is nearest to where the property is decided."""
    by_line: dict[str, Step] = {}
    for step in side.steps:
        known = by_line.get(step.site.where)
        is_term = step.role is Role.MADE and step.property.aspect is Aspect.RANK
        is_only_passed = known is not None and known.role is Role.STORED
        if (
            known is None
            or is_only_passed
            or (step.is_direct and (step.role is Role.WRITTEN or is_term))
        ):
            by_line[step.site.where] = step
    return [step for where, step in by_line.items() if where not in [s.where for s in failing]]


def _heading(side: Side) -> str:
    aspect, key = side.property
    name, number = f"`{side.name}`" if side.name else "it", f"the {side.amount}"
    if (
        side.amount is not None
        and aspect is not Aspect.RANK
        and side.name in (None, str(side.amount))
    ):
        return f"{number} is from"
    name += f" {side.when}" if side.when else ""
    if side.is_setting and aspect in (Aspect.NUMBER, Aspect.LENGTH):
        return f"{number} is a setting of {name}"
    match aspect:
        case Aspect.AXIS if type(key) is int and side.amount is not None:
            return f"{number} is {_axis_name(key, side.type)} of {name}"
        case Aspect.NUMBER if side.amount is not None:
            return f"{number} is {name}"
        case Aspect.LENGTH | Aspect.SIZE if side.amount is not None:
            return f"{name} gets its {side.amount} item{'s' * (side.amount != 1)} from"
        case Aspect.RANK if side.amount is not None:
            return (
                f"{name} gets its {_axes(side.amount)} from"
                if side.amount
                else f"{name} is a scalar from"
            )
        case Aspect.DTYPE:
            return f"{name} gets its dtype from"
        case Aspect.KEY:
            return f"{name} gets {key_text(key)} from"
        case Aspect.TRACED:
            return f"{name} is traced because of"
    return f"{name} is from"


def _axes(count: int | None) -> str:
    return "one axis" if count == 1 else f"{count} axes"


def _axis_name(position: int, found: ArrayType | None) -> str:
    rank = len(found.shape) if found else 0
    if rank == 1:
        return "the length"
    if position == rank - 1:
        return "the last axis"
    return f"the {_ORDINALS[position]} axis" if position < len(_ORDINALS) else f"axis {position}"


def _label(step: Step) -> str:
    """What the marked code gives, where it does not show that itself."""
    hop, aspect = step.hop, step.property.aspect
    if hop and hop.how is How.FELL:
        return f"`{getattr(hop.scope.node, 'name', '')}` ends here, and returns None"
    if hop and hop.how is How.FLAG:
        return f"`{hop.label}` is {hop.fact if type(hop.fact) is int else 'declared here'}"
    if hop and type(hop.label) is Mapped and step.role is Role.MAPPED:
        if hop.how is How.STACKED:
            return f"`{hop.label.name}` stacks the results{_shape(step, ' into ')}"
        return f"`{hop.label.name}` takes an axis off{_shape(step, ', which leaves ')}"
    amount = amount_of(hop.fact, step.property) if hop else None
    if step.role is Role.LOST and aspect is not Aspect.KIND:
        shown = _dtype(None, step.type) if aspect is Aspect.DTYPE else _shape(step, "shape ")
        return ", ".join(filter(None, [shown, "not followed further"]))
    if aspect is Aspect.DTYPE:
        said = _dtype(hop, step.type)
    elif aspect is Aspect.LENGTH:
        said = "" if amount is None else f"{amount} item{'s' * (amount != 1)}"
    elif aspect is Aspect.NUMBER:
        is_size = step.is_direct or (hop is not None and _is_no_data(hop))
        is_shown = amount is None or not is_size or _has_number(step.site, amount)
        said = (
            "" if is_shown else f"{amount}" if step.role is not Role.MADE else f"made with {amount}"
        )
    elif aspect in (Aspect.KEY, Aspect.KIND):
        said = ""
    else:
        said = (
            "" if step.type and str(step.type.shape) in step.site.text else _shape(step, "shape ")
        )
    return said


def _shape(step: Step, start: str) -> str:
    return f"{start}{step.type.shape}" if step.type else ""


def _dtype(hop: Hop | None, found: ArrayType | None) -> str:
    """The replay has NumPy's dtypes as JAX would take them, so it tells only their kind."""
    if found is None:
        return ""
    is_numpys = hop is not None and type(hop.fact) is Array and hop.fact.library is not Library.JAX
    return _KINDS.get(found.dtype.kind, "") if is_numpys else dtype_name(found.dtype)


def _has_number(site: Site, number: int) -> bool:
    return any(
        type(each.literal) is int and each.literal == number for each in site.walk(ast.Constant)
    ) and not site.is_a(ast.BinOp)


def _is_no_data(number: Hop) -> bool:
    """Whether it comes from numbers in the source, flags and sizes alone."""
    birth = number.birth
    if birth.how is How.COMPUTED and birth.sources:
        return all(_is_no_data(each) for each in birth.sources if not callable(each.fact))
    return birth.how in (How.WRITTEN, How.SIZED, How.FLAG)
