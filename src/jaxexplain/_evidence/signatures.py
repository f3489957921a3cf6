"""Whether a function can take the arguments that JAX passes it."""

from __future__ import annotations

from jaxexplain._evidence.callees import Callee


def required(callee: Callee) -> list[str]:
    """The parameters that a caller still has to give, positional ones first."""
    function, code = callee.function, callee.function.__code__
    count = code.co_argcount - len(function.__defaults__ or ())
    keyword_only = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    names = [
        *code.co_varnames[len(callee.bound) : count],
        *(name for name in keyword_only if name not in (function.__kwdefaults__ or {})),
    ]
    return [name for name in names if name not in callee.keywords]


def given_twice(callee: Callee, count: int) -> list[str]:
    """The parameters that a partial sets by keyword and `count` arguments would fill again."""
    return [name for name in callee.positional[:count] if name in callee.keywords]


def accepts(callee: Callee, count: int) -> bool:
    """Whether it can be called with this many positional arguments."""
    has_room = count <= len(callee.positional) or callee.variadic is not None
    is_complete = {*required(callee)} <= {*callee.positional[:count]}
    return has_room and is_complete and not given_twice(callee, count)


def was_refused(callee: Callee, count: int, error: BaseException, message: str) -> bool:
    """Whether this is Python's complaint about such a call. A decorator may hide a signature."""
    is_named = f"{callee.function.__name__}() " in message
    return type(error) is TypeError and is_named and not accepts(callee, count)
