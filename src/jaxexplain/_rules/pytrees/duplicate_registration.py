"""A class is registered as a pytree twice."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import remove
from jaxexplain._evidence.classes.pytree_class import PytreeClass
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.pytree_errors import Complaint
from jaxexplain._jax.pytree_frames import being_registered
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.records import is_users_class
from jaxexplain._values.registry import is_node_class

_ONLY_ONCE = "and JAX allows a class only one registration"


@rule("duplicate-registration", check="that both registrations split the fields alike")
def duplicate_registration(evidence: Evidence) -> Finding | None:
    cls = being_registered(evidence.below)
    if cls is None or not is_node_class(cls) or not Complaint.DUPLICATE.is_in(evidence.message):
        return None
    name, site, node = cls.__name__, evidence.site, PytreeClass(cls, evidence.site)
    parts = (forms.Call, forms.Attribute, forms.Name)
    earlier = [each for each in node.registrations if site not in [*each.walk(*parts)]]
    is_alone = site and (
        site.parent.is_a(forms.Evaluation) or len(earlier) < len(node.registrations)
    )
    here = site if is_alone else None

    spare: Site | None
    if earlier and evidence.raiser in ("flax", "chex", "equinox"):
        first, spare = f"at {earlier[0].where}", earlier[0]  # the library's does more
    elif node.library:
        first, spare = f"by `{node.library}`", here
    elif earlier:
        first, spare = f"at {earlier[0].where}", here
    elif not is_users_class(cls) and cls.__module__ in ("builtins", "collections"):
        first, spare = "by JAX itself", here
    else:
        return _run_twice(name, site)
    edits = [remove(spare)] if spare else []
    return Finding(
        f"`{name}` is registered as a pytree twice, {_ONLY_ONCE}.",
        [Culprit(name, f"is also registered {first}")],
        [Candidate("keep one registration, and remove the other.", edits=edits)],
    )


def _run_twice(name: str, site: Site | None) -> Finding:
    where = f"`{site.scope.name}`" if site and site.scope.name else None
    summary = (
        f"move the registration out of {where}, to module level, so that it runs once."
        if where
        else "keep the registration in the same cell or module as the class, so that it runs once "
        "for each definition."
    )
    suppress = f"with {ref('contextlib.suppress')}(ValueError):  # already registered\n    ..."
    other = Candidate("for a class that is not yours, let the second attempt pass.", suppress)
    before = f"was registered before, perhaps by an earlier run of {where or 'this line'}"
    return Finding(
        f"`{name}` is already registered as a pytree, {_ONLY_ONCE}.",
        [Culprit(name, before)],
        [Candidate(summary), other],
    )
