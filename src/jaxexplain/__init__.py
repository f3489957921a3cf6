"""Turns JAX's cryptic errors into a cause, a culprit and a concrete fix.

Importing this package imports neither JAX nor anything that renders a report.
"""

import sys as _sys
import typing as _typing

from jaxexplain._diagnosis import Diagnosis, DiagnosisWarning
from jaxexplain._hosts.annotate import diagnose
from jaxexplain._hosts.explain import explain
from jaxexplain._hosts.install import install, uninstall
from jaxexplain._hosts.watch import watch

__version__ = "0.2.0"
__all__ = [
    "Diagnosis",
    "DiagnosisWarning",
    "check",
    "diagnose",
    "explain",
    "find_nan",
    "install",
    "uninstall",
    "watch",
]


def check(tree: object) -> list[Diagnosis]:
    """What is wrong with a pytree, before anything fails. Empty if it is sound.

    This calls the flatten and unflatten functions of the classes in it, the latter with
    placeholders for the leaves. Nothing else in jaxexplain calls an unflatten.
    """
    from jaxexplain._hosts.check import check_tree

    return check_tree(tree, _sys._getframe(1))


def find_nan(
    function: _typing.Callable[..., object], /, *args: object, **kwargs: object
) -> Diagnosis | None:
    """Where the NaN or infinity in `function(*args, **kwargs)` is made. None if it is finite.

    This traces the function and runs it once, step by step. Its arguments are not changed.
    """
    from jaxexplain._hosts.find_nan import diagnose_call

    return diagnose_call(function, args, kwargs, _sys._getframe(1))


def load_ipython_extension(shell: _typing.Any) -> None:
    """Called by `%load_ext jaxexplain`."""
    from jaxexplain._hosts.ipython import load

    load(shell)


def unload_ipython_extension(shell: _typing.Any) -> None:
    """Called by `%unload_ext jaxexplain`."""
    from jaxexplain._hosts.ipython import unload

    unload(shell)
