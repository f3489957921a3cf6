"""A dict's keys cannot be sorted."""

from __future__ import annotations

import collections
import enum
from typing import Any

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.class_bodies import with_option
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_member, replace, wrap
from jaxexplain._evidence.classes.pytree_class import DATACLASS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.nodes import find_nodes, given_to_jax, on_the_line, whole
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.pytree_errors import Complaint
from jaxexplain._jax.pytree_frames import being_flattened
from jaxexplain._rules.blame import site_of
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.wording import listing
from jaxexplain._source import forms
from jaxexplain._source.class_bodies import bases_of, decorator
from jaxexplain._source.definitions import class_definition
from jaxexplain._source.site import Site
from jaxexplain._values.objects import attribute
from jaxexplain._values.trees import key_text


@rule("unsortable-keys", check="that nothing relies on how the keys or the dict compare")
def unsortable_keys(evidence: Evidence) -> Finding | None:
    is_jax = evidence.call or Complaint.SORTING.is_in(evidence.message)
    is_sorting = is_jax and Complaint.UNORDERED.is_in(evidence.message)
    if evidence.has_failed and not is_sorting:
        return None
    suspects = find_nodes(given_to_jax(evidence), _is_unsortable)
    suspects = suspects or find_nodes(
        [_flattened(evidence), *on_the_line(evidence.site)], _is_unsortable
    )
    if not suspects:
        return None
    first = suspects[0]
    examples = {type(key): key for key in reversed(first.value)}
    classes = list(examples)[::-1]
    if len(classes) == 1:
        why = f"keys of type `{classes[0].__name__}` have no order"
        shown = [key_text(key) for key, _ in zip(first.value, range(3), strict=False)]
    else:
        why = f"it cannot compare {listing([f'`{cls.__name__}`' for cls in classes])}"
        shown = [key_text(examples[cls]) for cls in classes]
    return Finding(
        f"JAX sorts the keys of a dict, and {why}.",
        [Blame(first, f"a dict with keys such as {listing(list(dict.fromkeys(shown)))}")],
        [
            _give_order(classes[0], evidence.site) if len(classes) == 1 else None,
            *_other_keys(first),
        ],
        site_of(first),
        proof=Proof.ROOT,
    )


def _is_unsortable(value: Any) -> bool:
    return type(value) in (dict, collections.defaultdict) and attempt(sorted, value) is UNKNOWN


def _flattened(evidence: Evidence) -> Suspect:
    """What JAX was flattening. If that is not an argument, a traced function returned it."""
    tree = being_flattened(evidence.below)
    call = next((call for call in reversed(evidence.failing_calls) if call.callee), None)
    if call and call.callee:
        name = f"{call.callee.name}(...)" if call.callee.name.isidentifier() else "result"
        return whole(Value(name, tree, returned_by=call.functions[0]), call, Role.RESULT)
    return whole(Value("tree", tree), evidence.call)


def _give_order(cls: type, near: Site | None) -> Candidate | None:
    definition, name = class_definition(cls, near), cls.__name__
    if definition is None:
        return None
    if issubclass(cls, enum.Enum):
        base = bases_of(definition)[-1]
        values = [attribute(member, "_value_") for member in cls.__members__.values()]
        if base.is_one_of("enum.Enum") and all(type(value) is int for value in values):
            edits = [replace(base, ref("enum.IntEnum"))]
            return Candidate(
                f"make `{name}` an `IntEnum`, whose members have an order.", None, edits
            )
        method = "def __lt__(self, other):\n    return self.name < other.name"
        return Candidate(
            f"give `{name}` an order with `__lt__`.", method, [add_member(definition, method)]
        )
    if plain := decorator(definition, DATACLASS):
        edits = [with_option(plain, "order")]
        return Candidate(f"give `{name}` an order with `order=True`.", None, edits)
    return Candidate(f"give `{name}` an order with `__lt__`.")


def _other_keys(suspect: Suspect) -> list[Candidate]:
    made, ordered, edits = suspect.origin, ref("collections.OrderedDict"), []
    is_input = suspect.call and suspect.call.name in ("jit", "leaves", "flatten", "vmap", "grad")
    is_display = made and made.is_a(forms.DictDisplay, forms.Comprehension)
    if made and is_display and (is_input or suspect.role is Role.RESULT):
        edits = [replace(made, f"{ordered}()") if made.code == "{}" else wrap(made, ordered)]
    keep = Candidate(f"use `{ordered}`, whose keys JAX keeps in their order.", None, edits)
    rename = Candidate("use keys of one sortable type, such as string keys throughout.")
    return [keep, rename] if edits else [rename, keep]
