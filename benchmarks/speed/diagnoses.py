"""What a diagnosis costs, from the raising of the error to the note being on it."""

import statistics
import sys
import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

import jax
import jax.numpy as jnp
from overhead import in_new_processes

import jaxexplain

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
HEAD = "import jax, jax.numpy as jnp, numpy as np\nx = jnp.ones((2, 3))\n"
SMALL = {
    "unregistered-class": "class Config:\n    def __init__(self):\n        self.rate = x\n"
    "jax.jit(lambda state: state)({'config': Config()})",
    "traced-branch": "def f(x):\n    return x if x > 0 else -x\njax.jit(f)(x[0, 0])",
    "shape-mismatch": "y = x + 1\ny @ x",
    "carry-mismatch": "jax.lax.scan(lambda c, row: (row, None), 0.0, x)",
}
FILLER = "def h(x, y):\n    z = jnp.sin(x) + y\n    w = z.sum()\n    return w\n\n"
TRACED = "@jax.jit\ndef f(x):\n{}\nf(1.0)"
# Each with its usual size.
LARGE = {
    "NumPy calls on a tracer": (120, lambda n: TRACED.format("    x = np.sin(x)\n" * n)),
    "assignments": (300, lambda n: TRACED.format("    x = x + 1\n" * n + "    return x or 1")),
    "leaves in a `tree.map`": (100_000, lambda n: f"t = [x] * {n}\njax.tree.map(max, t, t[1:])"),
    "lines round a deleted array": (
        800,
        lambda n: FILLER * (n // 5) + "jax.jit(lambda v: v + 1, donate_argnums=0)(x)\nx + 1",
    ),
}
TREES = {
    "first of {:,} arrays": "tree = [{{'w': x, 'b': x}} for i in range({} // 2)]\n"
    "tree[0]['b'] = 'text'\n",
    "last of {:,} NumPy scalars": "f = np.float32\n"
    "tree = [{{'w': f(i), 'b': f(i)}} for i in range({} // 2)]\ntree[-1]['b'] = 'text'\n",
}


def compile_time():
    lowered = (jax.jit(lambda a: a + 1).lower(jnp.ones(size)) for size in range(1, 16))
    return statistics.median(timeit.timeit(each.compile, number=1) for each in lowered)


def failed(program, before_diagnosis=lambda: None):
    """Run a script that has not been seen before. Gives the diagnosis's time, and the globals."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "main.py")
        path.write_text(HEAD + program)
        names = {"__name__": "main", "__file__": str(path)}
        try:
            with jaxexplain.explain():
                try:
                    exec(compile(path.read_text(), str(path), "exec"), names)
                finally:
                    before_diagnosis()
                    start = time.perf_counter()
        except Exception as error:
            seconds = time.perf_counter() - start
            assert bool(jaxexplain.diagnose(error)) != isinstance(error, KeyError)
            return seconds, names
    raise AssertionError("the program did not fail")


def diagnosis_time(program, runs=7):
    return statistics.median(failed(program)[0] for _ in range(runs))


def peak_memory(program):
    failed(program, tracemalloc.start)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def flatten_time(tree):
    flatten = jax.tree_util.tree_flatten_with_path
    times = timeit.repeat(lambda: flatten(tree), "import gc; gc.enable()", number=1, repeat=7)
    return statistics.median(times)


def rows():
    # These files would count as a part of each program, and be searched with it.
    for name in ("__main__", "diagnoses", "numerics", "overhead"):
        vars(sys.modules[name]).pop("__file__", None)
    compiling = compile_time()
    for cause, program in SMALL.items():
        yield f"`{cause}` diagnosis / compiling `a + 1`", diagnosis_time(program), compiling, 1
    yield "first diagnosis / compiling `a + 1`", *in_new_processes(FIRST_DIAGNOSIS), compiling, 10
    for lines in (4_000, 40_000):
        plain = diagnosis_time(FILLER * (lines // 5) + "{}['a']", 3)
        yield f"a `KeyError` in {lines:,} lines / 10 ms", plain, 0.01, 1
    for name, template in TREES.items():
        for leaves in (10_000, 100_000):
            program = template.format(leaves) + "jax.jit(lambda tree: tree)(tree)"
            times = diagnosis_time(program), flatten_time(failed(program)[1]["tree"])
            yield f"one bad leaf, the {name.format(leaves)} / `tree_flatten_with_path`", *times, 3
    for name, (size, make) in LARGE.items():
        usual, tenfold = (diagnosis_time(make(n), 1) for n in (size, 10 * size))
        peaks = " / ".join(f"{peak_memory(make(n)) / 1e6:.0f} MB" for n in (10 * size, size))
        yield f"{10 * size:,} {name} / {size:,} (at the peak, {peaks})", tenfold, usual, 12
