"""A report in colour. It is built from spans, never from markup, so the user's text stays text."""

from __future__ import annotations

import os
from typing import TextIO

from rich.console import Console
from rich.text import Text

from jaxexplain._diagnosis import Diagnosis
from jaxexplain._report.layout import layout

_STYLES = {
    "cause": "bold red",
    "headline": "bold",
    "frame": "blue",
    "side": "cyan",
    "changed": "yellow",
    "marked": "bold red",
    "origin": "bold magenta",
    "culprit": "bold yellow",
    "fix": "bold green",
    "added": "green",
    "removed": "red",
    "note": "bold cyan",
    "dim": "dim",
}


def coloured(diagnosis: Diagnosis) -> Text:
    return Text("\n").join(
        Text.assemble(*((text, _STYLES.get(style, "")) for style, text in line))
        for line in layout(diagnosis)
    )


def print_report(diagnosis: Diagnosis, stream: TextIO, colour: bool) -> None:
    if not colour or os.environ.get("NO_COLOR"):
        print(diagnosis, file=stream, flush=True)
    else:
        console = Console(file=stream, force_terminal=True, force_jupyter=False)
        console.print(coloured(diagnosis), soft_wrap=True)
