"""Which fields of an instance are data, to be traced, and which are static."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.pytree_methods import repacked
from jaxexplain._evidence.calls import CONTROL_FLOW, DIFFERENTIATORS, Call
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._evidence.field_uses import assignment_to, concrete_use
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._libraries.static_fields import make_data
from jaxexplain._rules.wording import listing
from jaxexplain._source import forms
from jaxexplain._source.definitions import function_definition
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import NODE_KINDS, Kind, kind_of
from jaxexplain._values.records import contents, field_type, fields_of, holds_array

MAX_INSTANCES = 20
AS_DATA = "that gradients, optimisers and `tree.map` may reach that field: it is traced now"
_GRADIENTS = [f"jax.{name}" for name in DIFFERENTIATORS]


@dataclass(frozen=True)
class Split(PytreeClass):
    values: dict[str, Any]
    static: list[str]
    uses: dict[str, Site]  # the numbers that are static for how they are used, and where
    assigned: Site | None  # where a field is assigned after construction

    @property
    def data(self) -> list[str]:
        return [name for name in self.values if name not in self.static]

    @property
    def keeping(self) -> str:
        """`, keeping `name` static`, for the summary of a fix."""
        return f", keeping {quoted_names(self.static)} static" if self.static else ""

    @property
    def reason(self) -> str | None:
        for name, use in self.uses.items():
            return f"`{name}` is static because {use.where} needs it as a Python value."
        return None

    @property
    def details(self) -> str:
        """` (train.py:8) with lr: float, name: str`"""
        where = f" ({self.definition.where})" if self.definition else ""
        fields = [f"{name}: {field_type(value)}" for name, value in self.values.items()]
        return where + f" with {', '.join(fields[:6])}{', ...' * (len(fields) > 6)}" * bool(fields)


def quoted_names(names: Sequence[str]) -> str:
    return listing([f"`{name}`" for name in names])


def split_of(instances: Sequence[Any], suspect: Suspect) -> Split:
    """The split for instances of one class, on their way into the call that `suspect` is of."""
    near = suspect.near or suspect.site
    stored = [fields_of(instance) for instance in instances[:MAX_INSTANCES]]
    static, uses = [], {}
    for name in stored[0]:
        values = [fields.get(name) for fields in stored]
        leaves = [part for v in values for part in contents(v) if kind_of(part) not in NODE_KINDS]
        if not leaves or any(map(holds_array, values)):
            continue
        if any(kind_of(leaf) is not Kind.ARRAY for leaf in leaves):
            static.append(name)
        elif use := concrete_use([name], near):
            static.append(name)
            uses[name] = use
        elif suspect.call and suspect.role is not Role.RESULT and _refuses(suspect.call, leaves):
            static.append(name)
    return Split(type(instances[0]), near, stored[0], static, uses, assignment_to(stored[0], near))


def _refuses(call: Call, numbers: list[Any]) -> bool:
    """Whether these Python numbers cannot be traced by it, or by a gradient inside it."""
    if call.name in CONTROL_FLOW:
        return False
    if call.name in ("vmap", "pmap", "lax.map"):
        return True  # a Python number has no axis to map
    traced = function_definition(call.functions[0], call.site) if call.functions else None
    has_gradient = traced and any(site.calls(*_GRADIENTS) for site in traced.walk(forms.Call))
    if call.name in (*DIFFERENTIATORS, "vjp", "jvp") or has_gradient:
        return any(type(number) in (int, bool) for number in numbers)
    return all(type(number) is bool for number in numbers)


def to_data(node: PytreeClass, names: Sequence[str]) -> Candidate:
    """The fix that turns static fields of a node into data."""
    shown, (data, static) = quoted_names(names) or "it", node.carried
    if node.unflatten is None:
        summary = f"make {shown} a data field, not static."
        return Candidate(summary, edits=make_data(node, names), check=AS_DATA)
    is_known = names and {*names} <= {*static} and node.flatten and node.flatten.is_plain
    kept = [name for name in static if name not in names]
    edits = repacked(node, [*data, *names], kept) if is_known else []
    return Candidate(f"move {shown} from the aux_data to the children.", edits=edits, check=AS_DATA)
