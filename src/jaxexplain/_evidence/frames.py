"""The stack at the time of an error, with the frames that JAX stripped put back."""

from __future__ import annotations

import ast
import dis
import inspect
import sys
from functools import cached_property
from itertools import islice
from types import FrameType, TracebackType
from typing import Any

from jaxexplain._capture import stripped_traceback
from jaxexplain._evidence import cells
from jaxexplain._evidence.ownership import Owner, owner_of, package_named_in
from jaxexplain._evidence.site import Site
from jaxexplain._evidence.source import Source


class Frame:
    def __init__(self, raw: FrameType, offset: int, caller: Frame | None, unwound: bool) -> None:
        self._raw = raw
        self._offset = offset
        self.code = raw.f_code
        self.globals = raw.f_globals
        self.caller = caller
        self.unwound = unwound  # False for the callers of the frame that caught the error
        self.owner = owner_of(raw.f_code, raw.f_globals)
        self.call: Any = None  # the JAX `Call` that ran this function, set by `calls_in`

    def __repr__(self) -> str:
        return f"<{self.owner.name} {self.code.co_qualname}>"

    @property
    def name(self) -> str:
        return self.code.co_name

    @property
    def package(self) -> str:
        return package_named_in(self.globals)

    @property
    def module(self) -> str:
        return str(self.globals.get("__name__"))

    @property
    def is_users(self) -> bool:
        return self.owner is Owner.USER

    @property
    def is_jax(self) -> bool:
        return self.owner is Owner.JAX

    @property
    def is_function(self) -> bool:
        return bool(self.code.co_flags & inspect.CO_OPTIMIZED)

    @cached_property
    def locals(self) -> dict[str, Any]:
        snapshot = self._raw.f_locals
        copy = dict(snapshot)
        # Before 3.13 the frame keeps this snapshot, which would keep an array alive that its
        # function later deletes. It is left alone if a debugger or `locals()` holds it too.
        if sys.version_info < (3, 13) and self.is_function:
            unshared = sys.getrefcount(snapshot) <= 3 and self._raw.f_trace is None
            for name in (*self.code.co_varnames, *self.code.co_cellvars) if unshared else ():
                snapshot.pop(name, None)
        return copy

    @cached_property
    def instruction(self) -> str:
        """The name of the bytecode that the frame was running, such as "BINARY_OP"."""
        code, offset = self.code.co_code, max(self._offset, 0)
        while offset and dis.opname[code[offset]] == "CACHE":
            offset -= 2
        return dis.opname[code[offset]]

    @property
    def line(self) -> int:
        return self._span[0] or self.code.co_firstlineno

    @cached_property
    def _span(self) -> Any:
        return next(islice(self.code.co_positions(), max(self._offset, 0) // 2, None))

    @cached_property
    def source(self) -> Source | None:
        filename = self.code.co_filename
        if filename not in cells.TIMED:
            return Source.of(filename)
        magic = self.caller
        while magic and (magic.package, magic.name) != ("IPython", "time"):
            magic = magic.caller
        text = cells.timed_text(magic.locals) if magic else None
        return Source.of_text(filename, text) if text else None

    @cached_property
    def scope(self) -> ast.AST | None:
        """The `def`, lambda, comprehension or module that the frame runs."""
        if self.source is None:
            return None
        return self.source.definition_of(self.code) if self.is_function else self.source.tree

    @cached_property
    def site(self) -> Site | None:
        """The expression or statement that the frame was running, if there is source for it."""
        node = self.source.node_at(self._span) if self.source and self.scope else None
        return Site(self.source, node, self.globals, self) if self.source and node else None


def stack_of(error: BaseException, outer: list[Frame] | None = None) -> list[Frame]:
    """The frames from the outermost caller down to the one that raised, less jaxexplain's own.

    `outer` is the stack of an error raised in place of this one. It knows where the callers were.
    """
    entries = _entries(error.__traceback__)
    if stripped := _entries(stripped_traceback(error)):
        inner = {raw for raw, _ in stripped}
        entries = [entry for entry in entries if entry[0] not in inner] + stripped
    if not entries:
        return []
    known = {frame._raw: frame for frame in outer or []}
    stack = _linked(_callers(entries[0][0]), known)
    previous: FrameType | None = None
    for raw, offset in dict(entries).items():  # `raise error` lists a frame again: take the deeper
        skipped = _between(previous, raw) if previous else []
        for each, at in [*((between, between.f_lasti) for between in skipped), (raw, offset)]:
            frame = Frame(each, at, stack[-1] if stack else None, unwound=True)
            if frame.owner is not Owner.JAXEXPLAIN:
                stack.append(frame)
        previous = raw
    return stack


def _between(outer: FrameType, inner: FrameType) -> list[FrameType]:
    """Frames that were stripped from a traceback, but that `inner` still links back through."""
    if inner.f_back is outer:
        return []
    callers = _callers(inner)
    return callers[callers.index(outer) + 1 :] if outer in callers else []


def stack_at(raw: FrameType) -> list[Frame]:
    """The frames from the outermost caller down to a running one."""
    return _linked([*_callers(raw), raw], {})


def _linked(raws: list[FrameType], known: dict[FrameType, Frame]) -> list[Frame]:
    stack: list[Frame] = []
    for raw in raws:
        seen = known.get(raw)
        offset = seen._offset if seen else raw.f_lasti
        frame = Frame(
            raw, offset, stack[-1] if stack else None, unwound=bool(seen and seen.unwound)
        )
        if frame.owner is not Owner.JAXEXPLAIN:
            stack.append(frame)
    return stack


def _entries(traceback: TracebackType | None) -> list[tuple[FrameType, int]]:
    entries = []
    while traceback:
        entries.append((traceback.tb_frame, traceback.tb_lasti))
        traceback = traceback.tb_next
    return entries


def _callers(raw: FrameType) -> list[FrameType]:
    callers = []
    while raw.f_back:
        raw = raw.f_back
        callers.append(raw)
    return callers[::-1]
