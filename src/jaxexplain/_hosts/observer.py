"""What `watch` remembers of each function, and its verdict on one more compilation."""

from __future__ import annotations

from contextlib import closing
from types import CodeType, FrameType

from jaxexplain._diagnosis import Diagnosis
from jaxexplain._engine.concluding import conclude
from jaxexplain._evidence.event import Event
from jaxexplain._evidence.stack import stack_at
from jaxexplain._numbers.compilations import History, being_compiled
from jaxexplain._report.wording import diagnosis_of
from jaxexplain._rules.libraries.module_state import from_lost_update
from jaxexplain._rules.numbers.recompiles import RECOMPILES, from_churn


class Observer:
    def __init__(self) -> None:
        self._histories: dict[tuple[str, CodeType], History] = {}
        self._told: set[tuple[str, CodeType]] = set()

    def compiled(self, raw: FrameType, seconds: float) -> tuple[Diagnosis, str, int, str] | None:
        """A diagnosis, with the file, line and module of the call."""
        with closing(Event(stack_at(raw))) as event:
            compiled, frame = being_compiled(event), event.frame
            if compiled is None or frame is None:
                return None
            code = compiled.callee.function.__code__
            if (key := (code.co_filename, code)) in self._told:
                return None
            history = self._histories.setdefault(key, History())
            churn = history.add(compiled.call, compiled.function, seconds)
            lost = None if history.count > 1 else from_lost_update(event, compiled.call)
            finding = from_churn(churn, compiled) if churn else lost
            if finding is None:
                return None
            self._told.add(key)
            del self._histories[key]
            diagnosis = diagnosis_of(
                conclude(RECOMPILES if churn else "module-state", finding, event)
            )
            return diagnosis, frame.code.co_filename, frame.line, frame.module
