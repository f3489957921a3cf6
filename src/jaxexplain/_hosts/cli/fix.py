"""`jaxexplain fix`: run the program in a process of its own, and print or apply its patch."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from jaxexplain._hosts.cli.child import Signalled, status_of
from jaxexplain._hosts.cli.consent import Consent, Declined, ask
from jaxexplain._hosts.cli.files import rewrite
from jaxexplain._hosts.cli.outcome import Failure
from jaxexplain._hosts.cli.program import Program
from jaxexplain._hosts.cli.unchecked import Unchecked
from jaxexplain._patch import Patch, split_lines
from jaxexplain._report.layout import printable

MAX_ROUNDS = 10
_MAIN = str(Path(__file__).parents[2] / "__main__.py")


def fix(program: Program, consent: Consent | None) -> int:
    unchecked: list[Unchecked] = []
    try:
        failure = _run(program)
        if failure is None:
            return _finish("the program passes, so there is nothing to fix.", 0)
        if consent:
            return _repair(program, failure, consent, unchecked)
        if failure.fix is None or failure.fix._patch is None:
            return _finish(failure.obstacle or "there is no patch for this error.")
        _print_diff(failure.fix._patch)
        return _finish("nothing was changed. `jaxexplain fix -i` applies this patch.")
    except (KeyboardInterrupt, Signalled) as stop:
        number = stop.number if isinstance(stop, Signalled) else signal.SIGINT
        text = "interrupted. Any patch applied so far is still in place."
        return _finish(text, 128 + number, unchecked)


def _repair(
    program: Program, failure: Failure, consent: Consent, unchecked: list[Unchecked]
) -> int:
    for done in range(MAX_ROUNDS):
        kept = f" {_patches(done)} kept." if done else ""
        try:
            chosen = consent(failure.diagnosis.fixes if failure.diagnosis else ())
        except Declined as reason:
            return _finish(f"{failure.obstacle or reason}{kept}", 1, unchecked)
        patch = chosen._patch
        assert patch and patch.encoding

        before = patch.before.encode(patch.encoding)
        after = (patch.apply(patch.before) or "").encode(patch.encoding)
        rewrite(patch.file, before, after)
        earlier = [*unchecked]
        unchecked[:] = [each.after(patch) for each in earlier]
        unchecked += [] if chosen.safe else [Unchecked.of(patch, chosen._check)]
        if consent is not ask:
            _print_diff(patch)
        _say(f"round {done + 1}: patched {patch.label}. Running the program again.")
        again = _run(program)
        if again is None:
            ending = "runs to its end" if unchecked else "passes"
            return _finish(f"the program now {ending}. {_patches(done + 1)} applied.", 0, unchecked)
        if again.repeats(failure, patch):
            rewrite(patch.file, after, before)
            return _finish(
                f"the error is the same, so that patch was rolled back.{kept}", 1, earlier
            )
        failure = again
    text = f"the program still fails after {MAX_ROUNDS} rounds. The patches were kept."
    return _finish(text, 1, unchecked)


def _run(program: Program) -> Failure | None:
    with suppress(OSError):  # so that input from a file is there for each run
        os.lseek(0, 0, os.SEEK_SET)
    with tempfile.TemporaryDirectory() as folder:
        outcome = Path(folder, "outcome")
        # By its path: with `-m`, our own imports would look in the current folder first.
        command = [sys.executable, _MAIN, "run", "--outcome-file", str(outcome)]
        status = status_of([*command, *program.words])
        if outcome.exists():
            failure: Failure = pickle.loads(outcome.read_bytes())
            return failure
        why = f"the program ended with status {status}, and no uncaught error to explain."
        return Failure(f"exit {status}", obstacle=why) if status else None


def _print_diff(patch: Patch) -> None:
    lines = split_lines(patch.diff)
    if sys.stdout.isatty():
        print("\n".join(printable(line.rstrip("\r\n")) for line in lines), flush=True)
        return
    # In the file's own encoding, so that `git apply` finds the same bytes.
    header, body = "".join(lines[:2]), "".join(lines[2:])
    sys.stdout.buffer.write(os.fsencode(header) + body.encode(patch.encoding or "utf-8"))
    sys.stdout.buffer.flush()


def _patches(count: int) -> str:
    return "1 patch was" if count == 1 else f"{count} patches were"


def _say(text: str) -> None:
    print(f"jaxexplain: {printable(text)}", file=sys.stderr, flush=True)


def _finish(text: str, status: int = 1, unchecked: Sequence[Unchecked] = ()) -> int:
    _say(text + " These lines were not marked safe:" * bool(unchecked))
    for each in unchecked:
        print(f"  {printable(str(each))}", file=sys.stderr, flush=True)
    return status
