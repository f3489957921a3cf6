"""What working code pays."""

import itertools
import statistics
import subprocess
import sys
import timeit

import jax
import jax.numpy as jnp

from jaxexplain import explain, watch

IMPORTS = """
import time
start = time.perf_counter()
import jax
middle = time.perf_counter()
import jaxexplain
print(time.perf_counter() - middle, middle - start)
"""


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


def under_watch(run, rounds):
    """The fastest of interleaved rounds, with it and without."""
    watched, bare = [], []
    for _ in range(rounds):
        bare.append(run())
        with watch():
            watched.append(run())
    return min(watched), min(bare)


def rows():
    bare, decorated, block = per_call()
    yield "`@explain` / bare cached jit call", decorated, bare, 1.15
    yield "`with explain():` / bare cached jit call", block, bare, 1.25
    jitted, x, scales = jax.jit(lambda x: x), jnp.ones(()), itertools.count()
    jitted(x)

    def trace():
        function = jax.jit(lambda x, scale=next(scales): jnp.tanh(x * scale).sum())  # noqa: B008
        return timeit.timeit(lambda: function.trace(x), number=1)

    cached = under_watch(lambda: timeit.timeit(lambda: jitted(x), number=1000) / 1000, 300)
    yield "a cached call under `watch` / without", *cached, 1.02
    yield "a trace under `watch` / without", *under_watch(trace, 300), 1.1
    yield "`import jaxexplain` / `import jax`", *in_new_processes(IMPORTS), 0.05
