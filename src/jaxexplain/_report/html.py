"""A report for notebooks. It has no script, loads nothing, and takes its colours from the page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from jaxexplain._diagnosis import Culprit, Diagnosis, Fix, Location, Trail
from jaxexplain._report.catalogue import page
from jaxexplain._report.layout import (
    code_of,
    marks_of,
    pieces,
    printable,
    remark_on,
    safety,
    shortened,
    told_of,
)

# Inline, because hosts strip <style>. Translucent tints under the page's own text colour are
# legible in a light theme and in a dark one.
_RED, _GREEN, _GREY = "229,72,77", "46,160,67", "128,128,128"
_BLUE, _AMBER = "56,139,253", "200,130,0"
_MONO = "font-family:var(--jp-code-font-family,ui-monospace,Menlo,Consolas,monospace)"
_BOX = (
    f"border-left:4px solid rgb({_RED});background:rgba({_GREY},.08);padding:8px "
    "14px;line-height:1.45"
)
_BLOCK = (
    f"{_MONO};margin:6px 0;padding:6px "
    f"0;overflow-x:auto;background:rgba({_GREY},.12);border-radius:4px"
)
_CODE = f"{_MONO};color:inherit;background:rgba({_GREY},.2);padding:0 3px;border-radius:3px"
_LINES = {
    "added": f"background:rgba({_GREEN},.25)",
    "removed": f"background:rgba({_RED},.22)",
    "dim": "opacity:.7",
}
MAX_CODE_LINES = 80


def html(diagnosis: Diagnosis) -> str:
    here, elsewhere = marks_of(diagnosis)
    culprits = [each for each in diagnosis.culprits if told_of(each)]
    parts = [
        f'<div><b style="color:rgb({_RED})">jaxexplain [{_text(diagnosis.cause)}]</b> '
        f"<b>{_prose(diagnosis.message)}</b></div>",
        _excerpt(diagnosis._location, *(mark.label for mark in here))
        if diagnosis._location
        else "",
        _block(_branches(_tree_of(culprits))) if culprits else "",
        *map(_side, diagnosis._trails),
        *(_excerpt(mark.location, mark.label) for mark in elsewhere),
        *(_fix(fix, "or" if n else "fix", diagnosis) for n, fix in enumerate(diagnosis.fixes)),
        *(
            f'<div style="margin:6px 0"><b>note:</b> {_prose(note)}</div>'
            for note in diagnosis.notes
        ),
        f'<details style="margin-top:6px"><summary style="cursor:pointer;opacity:.8">More on '
        f"{_text(diagnosis.cause)}</summary>{_page(diagnosis.cause)}</details>",
    ]
    # The last two classes keep MathJax off the user's dollar signs.
    classes = "jaxexplain tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="{_BOX}">{"".join(parts)}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", rf'<code style="{_CODE}">\1</code>', _text(text))


def _line(content: str, style: str = "") -> str:
    css = f"white-space:pre-wrap;padding:0 10px;{_LINES.get(style, '')}"
    return f'<div style="{css}">{content or " "}</div>'


def _block(lines: Iterator[str] | list[str]) -> str:
    return f'<div style="{_BLOCK}">{"".join(lines)}</div>'


def _mark(content: str, colour: str = _RED) -> str:
    style = f"background:rgba({colour},.22);border-bottom:2px solid rgb({colour})"
    return f'<span style="{style}">{content}</span>'


def _side(trail: Trail) -> str:
    lines = []
    for mark in trail.marks:
        at = mark.location
        changed = f'<b style="color:rgb({_AMBER})">{_text(remark_on(mark))}</b>' * bool(
            remark_on(mark)
        )
        place = _text(f"{at.file}, line {at.line}")
        lines.append(_line(f'<span style="{_LINES["dim"]}">{place}</span>{changed}'))
        before, marked, after = (_text(shortened(part, 200)) for part in pieces(at))
        label = f'  <b style="color:rgb({_BLUE})">← {_prose(mark.label)}</b>' * bool(mark.label)
        lines.append(_line(before.lstrip() + _mark(marked, _BLUE) + after + label))
    return f'<div style="margin-top:10px">{_prose(trail.heading)}</div>{_block(lines)}'


def _excerpt(location: Location, *labels: str) -> str:
    lines = [_line(_text(f"{location.file}, line {location.line}"), "dim")]
    if location.text:
        before, marked, after = (_text(shortened(part, 200)) for part in pieces(location))
        lines.append(_line(before + _mark(marked) + after))
    return _block([*lines, *(_line(f"<b>{_prose(label)}</b>") for label in labels)])


def _tree_of(culprits: list[Culprit]) -> dict[str | None, Any]:
    """The branches that lead to culprits. Under None stands what is said of a culprit."""
    tree: dict[str | None, Any] = {}
    for culprit in culprits:
        branch, is_walked = tree, 0 < len(culprit._steps) <= 24 and not culprit._name
        for step in culprit._steps if is_walked else (culprit._name or culprit.path,):
            branch = branch.setdefault(step, {})
        branch.setdefault(None, []).append(told_of(culprit))
    return tree


def _branches(tree: dict[str | None, Any], indent: str | None = None) -> Iterator[str]:
    steps = [step for step in tree if step is not None]
    for step in steps:
        is_last, label = step == steps[-1], _text(shortened(step))
        lead = "" if indent is None else indent + ("└─ " if is_last else "├─ ")
        said = tree[step].get(None)
        yield _line(lead + (f"{_mark(label)} {_prose('; '.join(said))}" if said else label))
        yield from _branches(
            tree[step], "" if indent is None else indent + ("   " if is_last else "│  ")
        )


def _fix(fix: Fix, label: str, diagnosis: Diagnosis) -> str:
    code = list(code_of(fix, diagnosis._location))[:MAX_CODE_LINES]
    lines = [_line(_text(shortened(text, 400)), style) for style, text in code]
    return (
        f'<div style="margin:6px 0"><b style="color:rgb({_GREEN})">{label}:</b> '
        f'{_prose(fix.summary)}<span style="opacity:.7">{safety(fix)}</span></div>'
        + (_block(lines) if lines else "")
        + (f'<div style="opacity:.7">Check {_prose(fix._check)}.</div>' if fix._check else "")
    )


def _page(cause: str) -> str:
    from markdown_it import MarkdownIt

    body = (page(cause) or "").partition("\n")[2].replace("\n## ", "\n#### ")
    rendered: str = MarkdownIt("commonmark", {"html": False}).enable("table").render(body)
    return rendered
