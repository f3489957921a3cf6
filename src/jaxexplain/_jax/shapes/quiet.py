"""Traces that nobody hears of, and that end."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import jax

from jaxexplain._values.objects import loaded

MAX_CALLS = 1_000_000  # of Python functions: about ten times what an attention layer takes
_SWITCHES = (
    "log_compiles",
    "explain_cache_misses",
    "no_tracing",
    "disable_jit",
    "check_tracer_leaks",
)
_lock = threading.RLock()


class TooLong(BaseException):
    """Not an `Exception`, so that no library catches it."""


class _Listeners(list[object]):
    """Empty to the thread that made it."""

    def __init__(self, listeners: list[object]) -> None:
        super().__init__(listeners)
        self._muted = threading.get_ident()

    def __iter__(self) -> Iterator[object]:
        return iter(()) if threading.get_ident() == self._muted else super().__iter__()


@contextmanager
def quietly() -> Iterator[None]:
    monitoring = vars(sys.modules.get("jax._src.monitoring", sys))
    with _lock, warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        for name in _SWITCHES:
            if getattr(jax.config, f"jax_{name}", False):
                stack.enter_context(getattr(jax, name)(False))
        # JAX would tidy the traceback of each refusal, at the cost of a `stat` for every frame.
        if callable(filtering := loaded("jax._src.config.traceback_filtering")):
            stack.enter_context(filtering("off"))
        heard = {
            k: v for k, v in monitoring.items() if k.endswith("_listeners") and type(v) is list
        }
        monitoring.update({name: _Listeners(each) for name, each in heard.items() if each})
        try:
            yield
        finally:
            for name, listeners in heard.items():
                listeners[:] = monitoring[name][:]  # another thread may have added one
                monitoring[name] = listeners


@contextmanager
def bounded() -> Iterator[None]:
    """For a function that may loop in Python over a large size, as `jnp.split` does."""
    if sys.getprofile() is not None:
        raise TooLong  # a profiler could not be put back as it was
    left = MAX_CALLS

    def count(*_: object) -> None:
        nonlocal left
        left -= 1
        if left < 0:
            raise TooLong

    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
