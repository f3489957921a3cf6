import os

# Before JAX is imported. Our own faults are raised, so that the guard hides no bug from a test.
os.environ["JAXEXPLAIN_DEBUG"] = "raise"
os.environ["XLA_FLAGS"] = (
    os.environ.get("XLA_FLAGS", "") + " --xla_force_host_platform_device_count=8"
)
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"  # the programs are tiny, and compiled once

import gc
import importlib
import re
import subprocess
import sys
import textwrap
import tomllib
import types
from dataclasses import dataclass
from pathlib import Path

import jax
import pytest

import jaxexplain
from jaxexplain._source import program as users_files

gc.set_threshold(100_000, 20, 100)  # with every library loaded, a full collection takes a second

PASSES_ON = tomllib.loads(Path(__file__).with_name("passes_on.toml").read_text())
PRELUDE = "import jax\nimport jax.numpy as jnp\nimport numpy as np\n\n"


@dataclass
class Outcome:
    """What came of running a program under `explain`."""

    path: Path
    error: Exception | None

    @property
    def diagnosis(self):
        assert self.error is not None, "the program did not fail"
        found = jaxexplain.diagnose(self.error)
        for fix in found.fixes if found else ():
            assert fix.safe or not fix.diff or fix._check, f"nothing to check of: {fix.summary}"
        return found

    @property
    def cause(self):
        return self.diagnosis and self.diagnosis.cause

    @property
    def report(self):
        (report,) = [note for note in self.error.__notes__ if note.startswith("jaxexplain")]
        return report

    @property
    def origin(self):
        """The text of the line that is blamed."""
        found = self.diagnosis.to_dict()["origin"]
        return found and Path(found["file"]).read_text().splitlines()[found["line"] - 1].strip()

    @property
    def trail(self):
        steps = self.diagnosis.to_dict()["trail"]
        return [f"{step['file']}:{step['line']} {step['description']}" for step in steps]

    @property
    def paths(self):
        return [culprit.path for culprit in self.diagnosis.culprits]

    @property
    def fix(self):
        return self.diagnosis.fixes[0]

    def apply(self):
        """Apply the first fix's diff with `git apply`."""
        assert self.fix.diff, f"no diff in:\n{self.report}"
        diff = self.fix.diff.encode(self.fix._patch.encoding)
        subprocess.run(["git", "apply", "--whitespace=nowarn", "-"], input=diff, check=True)

    def patched(self):
        """What comes of running the program with that diff."""
        self.apply()
        return execute(self.path)

    def repaired(self):
        """The program's text once its patches, three at most, have made it pass."""
        outcome = self
        for _ in range(3):
            outcome = outcome.patched()
            if outcome.error is None:
                return self.path.read_text()
        raise outcome.error


def execute(path):
    module = sys.modules["main"] = types.ModuleType("main")
    module.__file__ = str(path)
    try:
        with jaxexplain.explain():
            exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except Exception as error:
        return Outcome(path, error)
    return Outcome(path, None)


@pytest.fixture(autouse=True)
def tests_are_no_part_of_a_program(monkeypatch):
    """Or else a diagnosis would find callers in whichever test files pytest has imported."""
    imported, tests = users_files._users_modules, str(Path(__file__).parent)

    def own(*key):
        files = {name: getattr(sys.modules.get(name), "__file__", "") for name in imported(*key)}
        return [name for name, file in files.items() if not file.startswith(tests)]

    monkeypatch.setattr(users_files, "_users_modules", own)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a program as `main.py`. Unless it is bytes, four lines that import jax, jnp and np come first."""
    monkeypatch.chdir(tmp_path)

    def run(program, prelude=PRELUDE):
        path = tmp_path / "main.py"
        if isinstance(program, str):
            program = (prelude + textwrap.dedent(program).lstrip("\n")).encode()
        path.write_bytes(program)
        return execute(path)

    return run


@pytest.fixture
def failing(request):
    """Skip a test whose program passes, but only on a JAX for which `passes_on.toml` says so."""

    def failing(outcome):
        if outcome.error is None and request.node.name in PASSES_ON.get(jax.__version__, ()):
            pytest.skip(f"it passes on JAX {jax.__version__}")
        assert outcome.error is not None, "the program did not fail"
        return outcome

    return failing


@pytest.fixture
def mended(run, failing):
    """Check a program's cause and report, and that its fix works: the patch, or else `edit`."""

    def mended(program, cause, said, edit=None):
        outcome = run(program)
        failing(outcome)
        is_broken = re.search("no attribute 'debug_info'|_DimExpr.__format__", str(outcome.error))
        if is_broken and jax.__version__ == "0.4.38":
            pytest.skip("JAX 0.4.38, or the Flax for it, has a bug of its own here")
        assert outcome.cause == cause, outcome.diagnosis or outcome.error
        assert said in " ".join(outcome.report.split())
        if edit is None:
            assert outcome.repaired()
        else:
            assert edit[0] in program and run(program.replace(*edit)).error is None

    return mended


@pytest.fixture
def run_files(run, tmp_path, monkeypatch):
    """Run `main` beside the modules that it imports. Each begins with the same four lines."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    written = []

    def run_files(main, **modules):
        for name, text in modules.items():
            (tmp_path / f"{name}.py").write_text(PRELUDE + textwrap.dedent(text).lstrip("\n"))
            sys.modules.pop(name, None)
            written.append(name)
        importlib.invalidate_caches()
        return run(main)

    yield run_files
    for name in written:
        sys.modules.pop(name, None)


@pytest.fixture
def python(tmp_path):
    """Run `python ARGS` in a process of its own, in the test's folder."""

    def python(*args, env=None, text=True, **options):
        return subprocess.run(
            [sys.executable, *map(str, args)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=text,
            timeout=240,
            **options,
        )

    return python
