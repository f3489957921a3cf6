"""What jaxexplain costs. Each ratio is measured side by side with its baseline, in one run."""

import compileall
import platform
import statistics
import subprocess
import sys
import time
import timeit

import jax
import jax.numpy as jnp

import jaxexplain
from jaxexplain import explain

FIRST_DIAGNOSIS = """
import time, jax, jaxexplain
jax.jit(lambda a: a + 1)(1.0)
try:
    with jaxexplain.explain():
        try:
            jax.jit(lambda state: state)({"w": 1.0, "tag": "text"})
        finally:
            start = time.perf_counter()
except TypeError as error:
    print(time.perf_counter() - start)
    assert jaxexplain.diagnose(error)
"""
IMPORTS = """
import time
start = time.perf_counter()
import jax
middle = time.perf_counter()
import jaxexplain
print(time.perf_counter() - middle, middle - start)
"""


class Config:
    def __init__(self):
        self.rate, self.name = jnp.ones(()), "baseline"


def branching(x):
    return x if x > 0 else -x


def in_new_processes(program):
    command = [sys.executable, "-c", program]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(7)]
    return [statistics.median(map(float, column)) for column in zip(*runs, strict=True)]


def per_call():
    """The fastest of many short interleaved rounds, which is the least disturbed one."""
    jitted, x = jax.jit(lambda x: x), jnp.ones(())
    jitted(x)
    names = {"jitted": jitted, "wrapped": explain(jitted), "explain": explain, "x": x}
    statements = ["jitted(x)", "wrapped(x)", "with explain(): jitted(x)"]
    timers = [timeit.Timer(statement, globals=names) for statement in statements]
    rounds = [[timer.timeit(1000) / 1000 for timer in timers] for _ in range(300)]
    return [min(column) for column in zip(*rounds, strict=True)]


def compile_time():
    lowered = (jax.jit(lambda a: a + 1).lower(jnp.ones(size)) for size in range(1, 16))
    return statistics.median(timeit.timeit(each.compile, number=1) for each in lowered)


def diagnosis_time(mistake):
    """From JAX's raising of the error to the note being on it."""
    times = []
    for _ in range(7):
        try:
            with explain():
                try:
                    mistake()
                finally:
                    start = time.perf_counter()
        except Exception as error:
            times.append(time.perf_counter() - start)
            assert jaxexplain.diagnose(error)
    return statistics.median(times)


def one_bad_leaf(leaves):
    x = jnp.ones(2)
    tree = {f"layer{i}": {"w": x, "b": x} for i in range(leaves // 2)}
    tree["layer0"]["b"] = "text"
    baseline = timeit.repeat(
        lambda: jax.tree_util.tree_flatten_with_path(tree),
        "import gc; gc.enable()",
        number=1,
        repeat=7,
    )
    return diagnosis_time(lambda: jax.jit(lambda tree: tree)(tree)), statistics.median(baseline)


def main():
    compileall.compile_dir(jaxexplain.__path__[0], quiet=1)  # as pip does when it installs
    bare, decorated, block = per_call()
    compiling, x = compile_time(), jnp.ones((2, 3))
    small = {
        "unregistered-class": lambda: jax.jit(lambda state: state)({"config": Config()}),
        "traced-branch": lambda: jax.jit(branching)(x[0, 0]),
        "shape-mismatch": lambda: x @ x,
        "carry-mismatch": lambda: jax.lax.scan(lambda c, row: (row, None), 0.0, x),
    }
    rows = [
        ("`@explain` / bare cached jit call", decorated, bare, 1.15),
        ("`with explain():` / bare cached jit call", block, bare, 1.25),
        *(
            (f"`{c}` diagnosis / compiling `a + 1`", diagnosis_time(m), compiling, 1)
            for c, m in small.items()
        ),
        ("first diagnosis / compiling `a + 1`", *in_new_processes(FIRST_DIAGNOSIS), compiling, 10),
        *(
            (f"one bad leaf in {n:,} / `tree_flatten_with_path`", *one_bad_leaf(n), 3)
            for n in (10_000, 100_000)
        ),
        ("`import jaxexplain` / `import jax`", *in_new_processes(IMPORTS), 0.05),
    ]
    print(f"JAX {jax.__version__}, Python {platform.python_version()}, {jax.default_backend()}\n")
    print("| What | Time | Baseline | Ratio | At most |\n| --- | --- | --- | --- | --- |")
    for name, ours, baseline, limit in rows:
        print(
            f"| {name} | {readable(ours)} | {readable(baseline)} | {ours / baseline:.2f} "
            f"| {limit} |"
        )
    return int(any(ours / baseline > limit for _, ours, baseline, limit in rows))


def readable(seconds):
    return f"{seconds * 1e6:.2f} µs" if seconds < 1e-4 else f"{seconds * 1e3:.1f} ms"


if __name__ == "__main__":
    sys.exit(main())
