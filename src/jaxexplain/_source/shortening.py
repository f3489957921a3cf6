"""Long code in few characters, cut only between brackets."""

from __future__ import annotations

import re

_STRING = r"""(?:[rbfRBF]{1,2})?(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_GROUP = re.compile(rf"{_STRING}|[()\[\]{{}}]")
MAX_STRING = 24
MAX_GROUPS = 100
MAX_KEPT = 8  # `(x)` and `[0, 1]` are hardly longer than `(...)`


def shortened(code: str, width: int) -> str:
    """`f(g(a, b), h(c))` becomes `f(g(...), h(...))` and then `f(...)`, until it fits."""
    if len(code) > width:
        code = re.sub(_STRING, lambda s: s[0] if len(s[0]) <= MAX_STRING else '"..."', code)
    groups = _groups(code) if len(code) > width else []
    groups = [g for g in groups if g[0] == 0] if len(groups) > MAX_GROUPS else groups
    for depth, start, end in sorted(groups, key=lambda g: (-g[0], g[1] - g[2])):
        if len(code) - code.count("\0") <= width:
            break
        if end - start > MAX_KEPT or depth == 0:
            code = code[:start] + "...".ljust(end - start, "\0") + code[end:]
    return code.replace("\0", "")


def _groups(code: str) -> list[tuple[int, int, int]]:
    """What stands between each pair of brackets: its depth, start and end."""
    opened: list[int] = []
    found = []
    for token in _GROUP.finditer(code):
        if token[0] in "([{":
            opened.append(token.end())
        elif token[0] in ")]}" and opened:
            start = opened.pop()
            found += [(len(opened), start, token.start())] * (token.start() - start > 3)
    return found
