"""What jaxexplain takes from its process: the environment variables, and when it was loaded."""

import os
import re
import time

LOADED_AT = time.time()
root = os.curdir  # what reports name files from. The command line fixes it, as a program may move

_NO = ("0", "false", "off", "no")


def enabled() -> bool:
    return os.environ.get("JAXEXPLAIN", "1").lower() not in _NO


def debugging() -> bool:
    return os.environ.get("JAXEXPLAIN_DEBUG", "").lower() not in ("", *_NO)


def strict() -> bool:
    """Whether our own faults are raised, so that a test cannot pass over one."""
    return os.environ.get("JAXEXPLAIN_DEBUG") == "raise"


def budget() -> float:
    """By how much to multiply the work that a diagnosis may do."""
    given = os.environ.get("JAXEXPLAIN_BUDGET", "")
    return float(given) if re.fullmatch(r"\d+\.?\d*", given) else 1
