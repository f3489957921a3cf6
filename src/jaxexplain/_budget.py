"""The work that a diagnosis may do. It counts steps, so that every machine gives the same report.

A step is a node that is replayed or looked at, about 10 µs. Loops ask for the budget themselves:
there is no signal or thread.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from jaxexplain import _settings

STEPS = 300_000
SECONDS = 20  # of the thread's CPU time: the backstop for work that counts no steps
ASKED_FOR = 5  # times as much, where the user has asked for a diagnosis
# The shares of it at which each stage ends. The rest is for the report.
FOR_REPLAYS, FOR_THE_CAUSE, FOR_THE_ORIGIN = 0.7, 0.8, 0.9
_STRIDE = 1_024  # steps between two looks at the clock, which is a system call


class OverBudget(BaseException):
    """Not an `Exception`, so that it crosses the guards."""


class _Account(threading.local):
    spent = 0.0
    limit = math.inf  # of the whole diagnosis
    share = math.inf  # of the stage that is running
    deadline = math.inf
    next_look = math.inf
    generosity = 1


_account = _Account()


def factor() -> float:
    return _settings.budget() * _account.generosity


def be_generous() -> None:
    """From now on, in every thread."""
    _Account.generosity = ASKED_FOR


@contextmanager
def generously() -> Iterator[None]:
    outer, _account.generosity = _account.generosity, ASKED_FOR
    try:
        yield
    finally:
        _account.generosity = outer


@contextmanager
def budget() -> Iterator[None]:
    outer = dict(vars(_account))
    _account.spent, _account.limit, _account.next_look = 0, STEPS * factor(), _STRIDE
    _account.deadline = time.thread_time() + SECONDS * factor()
    try:
        yield
    finally:
        vars(_account).clear()
        vars(_account).update(outer)


@contextmanager
def until(share: float) -> Iterator[None]:
    """Within this block, `spend` raises once that share is spent."""
    outer, _account.share = _account.share, share
    try:
        yield
    finally:
        _account.share = outer


def charge(steps: int) -> None:
    _account.spent += steps
    if _account.spent > _account.next_look:
        _account.next_look = _account.spent + _STRIDE
        if time.thread_time() > _account.deadline:
            _account.spent = _account.next_look = math.inf


def is_spent(share: float) -> bool:
    return _account.spent > _account.limit * share


def spend() -> None:
    charge(1)
    if _account.share < math.inf and is_spent(_account.share):
        raise OverBudget
