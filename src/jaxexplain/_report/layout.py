"""The lines of a report. Plain text and terminal colour differ only in how they show styles."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterator

from jaxexplain._diagnosis import Culprit, Diagnosis, Fix, Location, Mark
from jaxexplain._patch import split_lines

WIDTH = 79
MAX_LINES = 45
MAX_CODE_WIDTH = 160
MAX_EXCERPT_WIDTH = 110

Line = list[tuple[str, str]]  # (style, text)
_CHECK_IT = "(check it)"
_NO_BREAK = "\N{NO-BREAK SPACE}"


def plain_text(diagnosis: Diagnosis) -> str:
    return "\n".join("".join(text for _, text in line).rstrip() for line in layout(diagnosis))


def layout(diagnosis: Diagnosis) -> list[Line]:
    """The report, with less code and fewer alternatives if it would otherwise be too long."""
    for fixes, code_lines in ((3, 24), (2, 12), (1, 12), (1, 4)):
        for has_excerpts in (True, False):
            lines = list(_lines(diagnosis, fixes, code_lines, has_excerpts))
            if len(lines) <= MAX_LINES:
                return lines
    return [*lines[: MAX_LINES - 2], [("dim", "...")], lines[-1]]


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


def _lines(diagnosis: Diagnosis, fixes: int, code_lines: int, has_excerpts: bool) -> Iterator[Line]:
    yield from _paragraph(
        "cause", f"jaxexplain [{diagnosis.cause}]: ", diagnosis.message, "headline"
    )
    here, elsewhere = marks_of(diagnosis)
    if diagnosis._location:
        yield from _excerpt(diagnosis._location)
    for culprit in diagnosis.culprits:
        if said := told_of(culprit):
            yield from _paragraph(
                "culprit", f"   {shortened(culprit._name or culprit.path)} ", said, indent=5
            )
    for mark in here:
        yield from _paragraph("origin", "   here: ", mark.label, indent=5)
    for trail in diagnosis._trails:
        yield []
        yield from _paragraph("", "", trail.heading, "side") if trail.heading else ()
        for mark in trail.marks:
            yield from _step(mark, has_excerpts)
    for mark in elsewhere:
        yield []
        yield from _excerpt(mark.location, "origin", mark.label)
    yield []
    for number, fix in enumerate(diagnosis.fixes[:fixes]):
        yield from _paragraph("fix", "or: " if number else "fix: ", fix.summary + safety(fix))
        code = list(code_of(fix, elsewhere[0].location if elsewhere else diagnosis._location))
        limit = min(code_lines, 8) if number else code_lines
        if len(code) > limit:
            code[limit - 1 :] = [("dim", f"... {len(code) - limit + 1} more lines")]
        yield from ([(style, "  " + shortened(text, MAX_CODE_WIDTH))] for style, text in code)
        if fix._check:
            yield from _paragraph("dim", "  check ", f"{fix._check}.", "dim", indent=4)
    for note in diagnosis.notes:
        yield from _paragraph("note", "note: ", note)
    yield [("dim", f"more: jaxexplain show {diagnosis.cause}")]


def told_of(culprit: Culprit) -> str:
    return culprit.description if culprit._brief is None else culprit._brief


def remark_on(mark: Mark) -> str:
    if mark.rerun_as:
        return f" (as it ran; since edited, and run as In[{mark.rerun_as}])"
    return " (changed since the last commit)" if mark.changed else ""


def _step(mark: Mark, has_excerpt: bool) -> Iterator[Line]:
    location = mark.location
    if has_excerpt and not mark.is_repeated:
        header, *rest = _excerpt(location, "side", mark.label)
        yield [*header, ("changed", remark_on(mark))]
        yield from rest[1:]
        return
    code = "as above" if mark.is_repeated else f"`{shortened(pieces(location)[1], 60)}`"
    said = ": ".join(filter(None, [code, mark.label])) + remark_on(mark)
    yield from _paragraph(
        "frame", f"  --> {shortened(location.file)}:{location.line} ", said, indent=6
    )


def marks_of(diagnosis: Diagnosis) -> tuple[list[Mark], list[Mark]]:
    """Those on the line that failed, and those on other lines."""
    at = diagnosis._location and (diagnosis._location.file, diagnosis._location.line)
    here = [mark for mark in diagnosis._marks if (mark.location.file, mark.location.line) == at]
    return here, [mark for mark in diagnosis._marks if mark not in here]


def safety(fix: Fix) -> str:
    return "" if fix._patch is None else " (safe)" if fix.safe else f" {_CHECK_IT}"


def code_of(fix: Fix, shown: Location | None) -> Iterator[tuple[str, str]]:
    """A fix's changed lines, with an unchanged one where that is needed to place them."""
    patch = fix._patch
    if patch is None:
        yield from (("code", "  " + line) for line in (fix.code or "").split("\n") if fix.code)
        return
    before = [line.removeprefix("\ufeff").rstrip() for line in split_lines(patch.before)]
    shown_until = None
    for change in patch.changes:
        added = [line.removeprefix("\ufeff").rstrip() for line in _trimmed(change.new)]
        is_decorator = not change.old and any(line.lstrip().startswith("@") for line in added[-1:])
        is_marked_line = shown and (patch.label, change.start + 1) == (shown.file, shown.line)
        if shown_until is not None and change.start - shown_until <= 1:
            yield from (("code", "  " + line) for line in before[shown_until : change.start])
        elif shown_until is not None or not (change.old and is_marked_line):
            yield "dim", f"{patch.label}:{change.start + 1}"
            continues_a_block = added and change.new[0][:1] in " \t" and change.start > 0
            if continues_a_block and not (change.old or is_decorator):
                yield "code", "  " + before[change.start - 1]
        shown_until = change.start + len(change.old)
        yield from (("removed", "- " + line) for line in before[change.start : shown_until])
        yield from (("added", "+ " + line) for line in added)
        if is_decorator and shown_until < len(before):
            yield "code", "  " + before[shown_until]
            shown_until += 1


def _trimmed(lines: tuple[str, ...]) -> tuple[str, ...]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else ()


def shortened(text: str, width: int = 120) -> str:
    text = printable(text.expandtabs(4))
    return text if len(text) <= width else f"{text[: width // 2]}...{text[3 - width // 2 :]}"


def _paragraph(
    style: str, label: str, text: str, body: str = "", indent: int = 2
) -> Iterator[Line]:
    parts = printable(text[:2000]).split("`")
    parts[1::2] = [code.replace(" ", _NO_BREAK) if len(code) < 60 else code for code in parts[1::2]]
    lines = textwrap.wrap(
        "`".join(parts).replace(_CHECK_IT, _CHECK_IT.replace(" ", _NO_BREAK)),
        WIDTH,
        initial_indent=" " * min(len(label), WIDTH - 1),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = [line.replace(_NO_BREAK, " ") for line in lines] or [""]
    yield [(style, label), (body, lines[0].lstrip(" "))]
    yield from ([(body, line)] for line in lines[1:])


def _excerpt(location: Location, style: str = "marked", label: str = "") -> Iterator[Line]:
    gutter = " " * len(str(location.line))
    yield [("frame", f"{gutter}--> "), ("", f"{printable(location.file)}:{location.line}")]
    if not location.text:
        return
    before, marked, after = (printable(part.expandtabs(4)) for part in pieces(location))
    room = MAX_EXCERPT_WIDTH - len(gutter) - 3
    if len(gutter + before + marked + after) + 3 > WIDTH:
        before = before.lstrip()
    if len(before + marked) > room and len(before) > 24:
        before = "..." + before[-max(room - len(marked) - 6, 21) :]
    if len(before + marked + after) > room:
        kept = (marked + after)[: room - len(before) - 3]
        marked, after = kept[: len(marked)], kept[len(marked) :] + "..."
    yield [("frame", f"{gutter} |")]
    yield [("frame", f"{location.line} | "), ("", before), (style, marked), ("", after)]
    carets = " " * _width(before) + "^" * max(_width(marked), 1)
    fits = len(f"{gutter} | {carets} {label}") <= WIDTH
    yield [("frame", f"{gutter} | "), (style, carets + (f" {printable(label)}" if fits else ""))]
    if label and not fits:
        yield from _paragraph("frame", f"{gutter} = ", label, style, indent=len(gutter) + 3)


def pieces(location: Location) -> tuple[str, str, str]:
    text, start, end = location.text, location.start, location.end
    return text[:start], text[start:end], text[end:]


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
