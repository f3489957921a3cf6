"""Turns JAX's cryptic errors into a cause, a culprit and a concrete fix."""

from jaxexplain._annotate import diagnose
from jaxexplain._diagnosis import Diagnosis
from jaxexplain._explain import explain

__version__ = "0.1.0"
__all__ = ["Diagnosis", "diagnose", "explain"]
