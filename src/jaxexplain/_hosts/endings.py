"""Errors that end a program without reaching our `excepthook`, as under Hydra or Typer."""

from __future__ import annotations

import sys
import traceback

from jaxexplain._jax.filtering import was_filtered

_SHOWN = "_jaxexplain_shown"


def behind_exit(ending: SystemExit) -> Exception | None:
    """The error in whose handler the program has chosen to fail."""
    error = ending.__cause__ or ending.__context__
    return error if ending.code not in (None, 0) and isinstance(error, Exception) else None


class Ending:
    """A call of `sys.exit` in the handler of an error."""

    def __init__(self, error: Exception) -> None:
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        tops = (each for each in frames if each.f_globals.get("__name__") == "__main__")
        self._outermost = next((f for f in tops if f.f_code.co_name == "<module>"), frames[-1])
        self.error, self._instruction = error, self._outermost.f_lasti

    @property
    def has_ended_the_program(self) -> bool:
        """Had it been caught, the script's own frame would have gone on."""
        return self._outermost.f_lasti == self._instruction


def uncaught() -> BaseException | None:
    """Python keeps it, whichever hook has shown it. So does a prompt, which has gone on since."""
    return None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)


def mark_as_shown(error: BaseException) -> None:
    vars(error)[_SHOWN] = True


def was_shown(error: BaseException) -> bool:
    return _SHOWN in vars(error)


def is_from_jax(error: BaseException) -> bool:
    """Whether it was raised by JAX or by a library on it."""
    from jaxexplain._values.ownership import runs_on_jax

    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    home = sys.modules.get(type(error).__module__)
    namespaces = [*(frame.f_globals for frame in frames[-1:]), *([vars(home)] if home else [])]
    return any(map(runs_on_jax, namespaces)) or was_filtered(error)
