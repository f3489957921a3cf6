"""The strings and comments of a source that a report keeps to itself.

Reports get pasted in public, and a string on a line that is not in the traceback may be a password.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import replace

from jaxexplain._diagnosis import Location
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source, sources_in_use
from jaxexplain._values.ownership import is_installed

MAX_PLAIN = 2  # characters: too few for a secret
ELIDED = '"..."'
_AXES = re.compile(r"[\w\s(),.*]*->[\w\s(),.*]*|[a-zA-Z.]{1,8}(,\s?[a-zA-Z.]{1,8})+")
_TAKE_AXES = ("einsum", "rearrange", "reduce", "repeat", "Einsum", "Rearrange", "Reduce")
_TAKE_KEYS = ("get", "pop", "setdefault", "add_argument", "param", "variable", "sample", "plate")
_TAKE_NAMES = ("PartitionSpec", "P")
_NAME_THINGS = (
    "dtype",
    "static_argnames",
    "donate_argnames",
    "axis_name",
    "padding",
    "mode",
    "name",
)
_DTYPE = re.compile(r"b?(float|u?int|complex|bool)\d*|object")


class Privacy:
    def __init__(self, shown: Container[tuple[str, int]], message: str) -> None:
        self._shown = shown  # the file and line of each line of the traceback
        self._message = message

    def text(self, text: str) -> str:
        """Words of a report, less each private string that they quote."""
        if "'" not in text and '"' not in text:
            return text
        quoted: dict[str, bool] = {}
        for source in (each for each in sources_in_use() if not is_installed(each.file)):
            for spelling, nodes in source.spellings.items():
                if spelling in text:
                    is_private = all(self._is_private(node, source) for node in nodes)
                    quoted[spelling] = quoted.get(spelling, True) and is_private
        for spelling in sorted(filter(quoted.get, quoted), key=len, reverse=True):
            text = text.replace(spelling, ELIDED)
        return text

    def location(self, site: Site) -> Location:
        """A marked line, less its private strings and its comment."""
        location, source = site.location, site.source
        if (source.file, location.line) in self._shown:
            return location
        first = source.offset(location.line, 0)
        text, marks = location.text, [location.start, location.end]
        cuts = [(start - first, end - first) for start, end in self._spans(source, location.line)]
        code = re.compile(r"[^#]*")
        after = max((source.extent(n)[1] - first for n in _on(source, location.line)), default=0)
        text = text[: code.match(text, min(after, len(text))).end()].rstrip()  # type: ignore[union-attr]
        for start, end in sorted(cuts, reverse=True):
            start, end = max(start, 0), min(end, len(text))
            text = text[:start] + ELIDED + text[end:]
            shift = len(ELIDED) - (end - start)
            marks = [at + shift if at >= end else min(at, start) for at in marks]
        return replace(location, text=text, start=marks[0], end=min(marks[1], len(text)))

    def _spans(self, source: Source, line: int) -> Iterator[tuple[int, int]]:
        return (source.extent(n) for n in _on(source, line) if self._is_private(n, source))

    def _is_private(self, node: ast.expr, source: Source) -> bool:
        lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        if all((source.file, line) in self._shown for line in lines):
            return False
        value = node.value if isinstance(node, ast.Constant) else None
        if type(value) is not str:
            return True
        is_plain = len(value) <= MAX_PLAIN or value in self._message
        return not (is_plain or _names_a_part(node, value, source))


def _on(source: Source, line: int) -> list[ast.expr]:
    return [node for node in source.strings if node.lineno <= line <= (node.end_lineno or 0)]


def _names_a_part(node: ast.AST, value: str, source: Source) -> bool:
    """Whether it is a key, a flag, a dtype or a pattern of axes, all of which errors are about."""
    match source.parents[node]:
        case ast.Subscript(slice=index):
            return index is node
        case ast.Dict(keys=keys) if node in keys:
            return True
        case ast.keyword(arg=name) if name in _NAME_THINGS:
            return value.isidentifier()
        case ast.Tuple() | ast.List() as holder:
            return _names_a_part(holder, value, source)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args):
            if name in _TAKE_AXES and _AXES.fullmatch(value):
                return True
            if name in _TAKE_NAMES or (name in _TAKE_KEYS and args[:1] == [node]):
                return value.lstrip("-").replace("-", "_").isidentifier()
    return bool(_DTYPE.fullmatch(value))
