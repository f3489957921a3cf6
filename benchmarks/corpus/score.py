#!/usr/bin/env python3
"""Score jaxexplain on a folder of cases. README.md defines the cases and the figures.

python benchmarks/corpus/score.py benchmarks/corpus/cases              # every case
python benchmarks/corpus/score.py benchmarks/corpus/cases/prng-key -v  # one cause, with the reports
python benchmarks/corpus/score.py benchmarks/corpus/cases --baseline   # JAX's own message
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
import traceback
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

SECONDS_PER_RUN = 120
MAX_REPORT_LINES = 45
MAX_FINDING_CHARS = 1200
PATCH_ROUNDS = 3
WORKERS = 2


def run_as_main(script: Path) -> None:
    module = types.ModuleType("__main__")
    module.__file__ = str(script)
    sys.modules["__main__"] = module
    sys.argv = [str(script)]
    exec(compile(script.read_text(), str(script), "exec", dont_inherit=True), module.__dict__)


def observe_plain(script: Path) -> dict[str, Any]:
    try:
        run_as_main(script)
    except Exception as error:
        return {"error": type(error).__name__, "text": str(error)}
    return {"error": None}


def observe_explained(script: Path) -> dict[str, Any]:
    import jaxexplain

    raised = before = None
    try:
        with jaxexplain.explain():
            try:
                run_as_main(script)
            except Exception as error:
                raised, before = error, (type(error), str(error))
                raise
    except Exception as error:
        diagnosis = jaxexplain.diagnose(error)
        notes = getattr(error, "__notes__", [])
        return {
            "error": type(error).__name__,
            "text": str(error),
            "intact": error is raised and (type(error), str(error)) == before,
            "reports": [note for note in notes if note.lstrip().startswith("jaxexplain")],
            "diagnosis": diagnosis and diagnosis.to_dict(),
        }
    return {"error": None} if raised is None else {"crash": "explain() swallowed the error"}


def start(job: Callable[[], dict[str, Any]], answer: Path) -> int:
    """Run `job` in a fork, so that pytree registrations and caches never carry over."""
    if pid := os.fork():
        return pid
    try:
        answer.write_text(json.dumps(job()))
    except BaseException:
        answer.write_text(json.dumps({"crash": traceback.format_exc()}))
    os._exit(0)


def read(answer: Path) -> dict[str, Any]:
    return json.loads(answer.read_text()) if answer.exists() else {"crash": "died or timed out"}


def isolated(observe: Callable[[Path], dict[str, Any]], script: Path) -> dict[str, Any]:
    def job() -> dict[str, Any]:
        signal.alarm(SECONDS_PER_RUN)
        os.chdir(script.parent)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        return observe(script)

    answer = script.parent.parent / "observed.json"
    answer.unlink(missing_ok=True)
    os.waitpid(start(job, answer), 0)
    return read(answer)


def first_patch(seen: dict[str, Any]) -> dict[str, Any] | None:
    fixes = (seen.get("diagnosis") or {}).get("fixes")
    return fixes[0] if fixes and fixes[0]["diff"] else None


def repair(script: Path, seen: dict[str, Any]) -> dict[str, bool]:
    """Apply the first fix and run again, as `jaxexplain fix --write` does. The asserts stay."""
    checks = {line for line in script.read_text().splitlines() if line.startswith("assert ")}
    tried: list[dict[str, Any]] = []
    while len(tried) < PATCH_ROUNDS and (fix := first_patch(seen)):
        tried.append(fix)
        applied = subprocess.run(
            ["patch", "--silent", "--force", "--fuzz=0", str(script)],
            input=fix["diff"], text=True, capture_output=True,
        )  # fmt: skip
        if applied.returncode or not checks.issubset(script.read_text().splitlines()):
            break
        seen = isolated(observe_explained, script)
        if seen == {"error": None}:
            return {"repaired": True}
    all_safe = bool(tried) and all(fix["safe"] for fix in tried)
    return {"repaired": False, "bad_patch": bool(tried), "bad_safe_patch": all_safe}


def with_tuple_shapes(text: str) -> str:
    """Add `(2, 3)` for each `float32[2,3]`, so that either notation names a shape."""
    shapes = re.findall(r"(?:\d|bool|object|>)\[(\d+(?:, ?\d+)*)\]", text)
    return " ".join([text, *(str(tuple(map(int, shape.split(",")))) for shape in shapes)])


def answer_of(case: Path) -> dict[str, Any]:
    return tomllib.loads((case / "case.toml").read_text())


def judge(case: Path, folder: Path, baseline: bool) -> dict[str, Any]:
    expected = answer_of(case)
    script = folder / "work" / "main.py"
    script.parent.mkdir()
    script.write_text((case / "broken.py").read_text())
    seen = isolated(observe_plain if baseline else observe_explained, script)
    if "crash" in seen:
        return seen
    if seen["error"] is None or sys.modules["jax"].__version__ in expected.get("not_on", []):
        return {"skipped": True}
    if seen["error"] == "ModuleNotFoundError":
        return {"crash": seen["text"]}

    diagnosis = seen.get("diagnosis") or {}
    fixes = diagnosis.get("fixes", [])
    report = "\n".join(seen.get("reports", []))
    result = {"report": report, "got": diagnosis.get("cause"), "intact": seen.get("intact", True)}
    if expected["cause"] == "none":
        return result | {"control": True, "silent": not diagnosis and not report}

    if baseline:
        finding = advice = seen["text"]
    else:
        finding = " ".join(
            [diagnosis.get("message", "")]
            + [f"{c['path']} {c['description']}" for c in diagnosis.get("culprits", [])]
        )[:MAX_FINDING_CHARS]
        added = [
            ln for fix in fixes[:2] for ln in (fix["diff"] or "").splitlines() if ln[:1] == "+"
        ]
        advice = " ".join([f"{fix['summary']} {fix['code'] or ''}" for fix in fixes[:2]] + added)
    result |= repair(script, seen)
    causes = [expected["cause"], *expected.get("also", [])]
    result["cause"] = baseline or result["got"] in causes or (bool(diagnosis) and "any" in causes)
    result["culprit"] = all(name in with_tuple_shapes(finding) for name in expected["culprit"])
    named = any(word.lower() in advice.lower() for word in expected["remedy"])
    result["remedy"] = named or result["repaired"]
    result["brief"] = baseline or (
        len(seen["reports"]) == 1 and len(report.splitlines()) <= MAX_REPORT_LINES
    )
    result["explained"] = all(result[k] for k in ("cause", "culprit", "remedy", "brief"))
    result["wrong_cause"] = result["got"] not in (None, "unrecognised") and not result["cause"]
    result["spoke"] = bool(report)
    result["off_target"] = bool(fixes) and not result["remedy"]
    return result


def judge_all(cases: list[Path], baseline: bool) -> list[dict[str, Any]]:
    root = Path(tempfile.mkdtemp())
    running = 0
    for index, case in enumerate(cases):
        folder = root / str(index)
        folder.mkdir()
        start(lambda: judge(case, folder, baseline), folder / "result.json")  # noqa: B023
        running += 1
        if running == WORKERS:
            os.wait()
            running -= 1
    for _ in range(running):
        os.wait()
    results = [read(root / str(index) / "result.json") for index in range(len(cases))]
    shutil.rmtree(root)
    return results


def shortfalls(result: dict[str, Any]) -> list[str]:
    if "crash" in result:
        return ["CRASH " + result["crash"].strip().splitlines()[-1]]
    wanted = ("intact", "silent", "cause", "culprit", "remedy", "brief", "repaired")
    unwanted = ("off_target", "bad_patch", "bad_safe_patch")
    return [f"not {k}" for k in wanted if result.get(k) is False] + [
        k for k in unwanted if result.get(k)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description="Score jaxexplain on folders of cases.")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--baseline", action="store_true", help="score JAX's own message")
    parser.add_argument("--explained", type=float, default=0, help="least share to exit 0")
    parser.add_argument("--repaired", type=float, default=0, help="least share to exit 0")
    parser.add_argument("--spoke", type=float, default=0, help="least share to exit 0")
    parser.add_argument("--off-target", type=float, default=1, help="greatest share to exit 0")
    parser.add_argument("--tag", help="only the cases with this tag")
    parser.add_argument("--every", type=int, default=1, help="a fixed sample: one case in so many")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every report")
    options = parser.parse_args()
    cases = sorted(t.parent.resolve() for f in options.folders for t in f.rglob("case.toml"))
    cases = [c for c in cases if options.tag is None or options.tag in answer_of(c).get("tags", [])]
    cases = cases[:: options.every]
    if not cases:
        parser.error("no case.toml under those folders")

    warnings.simplefilter("ignore")
    import jax  # imported once for all forks; no backend may start in this process

    if not options.baseline:
        from jaxexplain._engine.investigate import rules

        rules()  # loaded once for all forks, too

    results = judge_all(cases, options.baseline)
    for case, result in zip(cases, results, strict=True):
        if missed := shortfalls(result):
            print(f"{case.parent.name}/{case.name}: {', '.join(missed)} (got {result.get('got')})")
        if options.verbose and result.get("report"):
            print(f"--- {case.name}\n{result['report']}\n")

    def count(key: str) -> int:
        return sum(bool(result.get(key)) for result in results)

    faults = len(results) - count("skipped") - count("control")
    alarms = count("control") - count("silent")
    harmed = count("crash") + sum(result.get("intact") is False for result in results)
    print(
        f"jax {jax.__version__}: explained {count('explained')}/{faults} "
        f"(culprit {count('culprit')}, remedy {count('remedy')}), repaired {count('repaired')}, "
        f"spoke {count('spoke')}, off target {count('off_target')}, "
        f"wrong cause {count('wrong_cause')}, bad patch {count('bad_patch')} "
        f"({count('bad_safe_patch')} safe), false alarms {alarms}/{count('control')}, "
        f"harmed {harmed}, skipped {count('skipped')}"
    )
    enough = (
        count("explained") >= options.explained * faults
        and count("repaired") >= options.repaired * faults
        and count("spoke") >= options.spoke * faults
        and count("off_target") <= options.off_target * faults
    )
    return 0 if enough and not (alarms or harmed or count("bad_safe_patch")) else 1


if __name__ == "__main__":
    sys.exit(main())
