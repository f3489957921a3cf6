"""What an argument holds, as far as a substitution depends on it. It may not have run yet."""

from __future__ import annotations

from typing import Any

import numpy as np

from jaxexplain._evidence.trail import origins_at
from jaxexplain._guard import UNKNOWN
from jaxexplain._replay.facts import Array, Items
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.operands import assigned
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type
from jaxexplain._values.objects import is_a


def holds_floats(site: Site) -> bool:
    known = _known(site)
    found = known.type if type(known) is Array else array_type(known)
    return found is not None and found.has(np.inexact)


def is_sequence(site: Site) -> bool:
    """Whether it is a list or the like, which NumPy takes for an array and JAX does not."""
    known = _known(site)
    if type(known) is Items or is_a(known, list, tuple, range):
        return True
    made = assigned(site) or site
    is_built = made.calls("builtins.list", "builtins.tuple", "builtins.range")
    return is_built or made.is_a(forms.Display, forms.Comprehension)


def settled_value(site: Site) -> Any:
    """Its live value, unless a name in it may be bound anew before it is reached."""
    running = site.running_frame.site if site.running_frame else None
    is_running = running is not None and running.statement == site.statement
    bindings = () if is_running else filter(None, map(Binding.of, site.walk(forms.Name)))
    return site.value if all(each.is_bound_once for each in bindings) else UNKNOWN


def _known(site: Site) -> Any:
    """The live value, or else the replay's fact."""
    if (value := settled_value(site)) is not UNKNOWN:
        return value
    origins = origins_at(site)
    hop = origins.hop_at(site) if origins else None
    return hop.fact if hop else UNKNOWN
