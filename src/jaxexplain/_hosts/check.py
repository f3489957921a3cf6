"""`check`: the faults of a pytree, found before anything has failed on it."""

from __future__ import annotations

from contextlib import closing
from types import FrameType
from typing import Any

from jaxexplain._diagnosis import Diagnosis
from jaxexplain._engine.concluding import conclude
from jaxexplain._engine.investigate import findings
from jaxexplain._evidence.classes.probes import probe
from jaxexplain._evidence.classes.rebuilding import hand_registered
from jaxexplain._evidence.inspection import Inspection
from jaxexplain._evidence.nodes import one_of_each_class
from jaxexplain._evidence.stack import stack_at
from jaxexplain._guard import contained
from jaxexplain._libraries import load_models
from jaxexplain._report.wording import diagnosis_of
from jaxexplain._values.records import is_users_class


def check_tree(tree: Any, caller: FrameType) -> list[Diagnosis]:
    """One diagnosis for each cause that `tree` has. `caller` is the frame that asked."""
    load_models()
    with closing(Inspection(tree, stack_at(caller))) as evidence:
        with contained():
            written = {cls for cls, _ in hand_registered()}
            evidence.probes = [
                probe(place)
                for place in one_of_each_class(tree)
                if type(place.value) in written or is_users_class(type(place.value))
            ]
        diagnoses = []
        for cause, finding in findings(evidence):
            with contained():
                diagnoses.append(diagnosis_of(conclude(cause, finding, evidence)))
        return diagnoses
