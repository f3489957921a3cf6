"""The computation is untouched, and a diagnosis reads nothing from a device."""

import contextlib
import socket
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from jaxexplain import diagnose, explain

# Each takes a device array `x` of shape (8, 2), and fails for a different cause.
MISTAKES = {
    "string-leaf": lambda x: jax.jit(lambda tree: tree)({"x": x, "tag": "text"}),
    "unregistered-class": lambda x: jax.jit(lambda box: box)(Box(x)),
    "container-as-array": lambda x: {"x": x} * 2.0,
    "structure-mismatch": lambda x: jax.tree.map(jnp.add, {"a": x}, {"b": x}),
    "shape-mismatch": lambda x: jax.jit(lambda x: x @ x)(x),
    "traced-branch": lambda x: jax.jit(lambda x: 1 if x.sum() > 0 else 0)(x),
    "carry-mismatch": lambda x: jax.lax.scan(lambda c, _: (c[0], None), x, length=2),
    "vmap-axes": lambda x: jax.vmap(jnp.add, in_axes=(0, 1))(x, x),
    "grad-nonscalar": lambda x: jax.grad(lambda x: x)(x),
    "unhashable-static": lambda x: jax.jit(lambda x: 1, static_argnums=0)(x),
}


# What JAX calls to lower, compile or run a computation, or to put an array on a device.
RUNNING = (
    "lower_",
    "backend_compile",
    "compile_or_get",
    "execute",
    "apply_primitive",
    "shard_args",
)


class Box:
    def __init__(self, x):
        self.x = x


@pytest.fixture(params=["cpu", "gpu"])
def devices(request):
    try:
        return jax.devices(request.param)
    except RuntimeError:
        pytest.skip("there is no GPU")


@pytest.fixture
def x(devices):
    sharding = NamedSharding(Mesh(np.array(devices), ("rows",)), PartitionSpec("rows"))
    return jax.device_put(np.ones((8, 2), np.float32), sharding)


@contextlib.contextmanager
def watching():
    """The names of the Python and C functions that are called meanwhile. Ours get a prefix."""
    called = set()

    def record(frame, event, function):
        module = frame.f_globals.get("__name__", "").partition(".")[0]
        prefix = "our " if module in ("jaxexplain", "inspect") else ""
        called.add(function.__name__ if event == "c_call" else prefix + frame.f_code.co_name)

    sys.setprofile(record)
    try:
        yield called
    finally:
        sys.setprofile(None)


def test_the_lowered_program_is_the_same(x):
    def scale(x):
        return jnp.tanh(x) * 2

    plain = jax.jit(scale).lower(x).as_text()
    assert explain(jax.jit(scale)).lower(x).as_text() == plain
    assert jax.jit(explain(scale)).lower(x).as_text() == plain
    with explain():
        assert jax.jit(scale).lower(x).as_text() == plain


def test_there_is_no_extra_trace_compile_or_wait(x):
    traces = []
    jitted = jax.jit(lambda x: (traces.append(1), x + 1)[1])
    jitted(x)
    wrapped = explain(jitted)
    with watching() as called:
        result = wrapped(x)
        with explain():
            jitted(x)
    assert (len(traces), jitted._cache_size()) == (1, 1)
    assert result.sharding == jitted(x).sharding
    assert not called & {"cache_miss", "block_until_ready", "_value"}


def test_dispatch_is_as_asynchronous_as_before(devices):
    spin = jax.jit(lambda a: jax.lax.fori_loop(0, 40, lambda _, a: jnp.tanh(a @ a), a))
    a = jax.device_put(np.ones((512, 512), np.float32), devices[0])
    spin(a).block_until_ready()

    def returns_early(function):
        return any(not function(a).is_ready() for _ in range(3))

    assert returns_early(explain(spin)) == returns_early(spin)


def test_donation_still_frees_the_input(x):
    explain(jax.jit(lambda x: x + 1, donate_argnums=0))(x)
    assert x.is_deleted()


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_diagnosis_reads_no_array_and_runs_no_computation(x, cause):
    block = explain()
    block.__enter__()
    try:
        MISTAKES[cause](x)
    except Exception as error:
        with watching() as called, jax.transfer_guard("disallow_explicit"):
            block.__exit__(type(error), error, error.__traceback__)
        assert diagnose(error).cause == cause
    assert "our investigation" in called
    assert called & {"_value", "__array__", "block_until_ready"} == set()
    assert not any(name.startswith(RUNNING) for name in called)


DISTRIBUTED = """
import sys
import jax, numpy as np
import jaxexplain
from jax.sharding import Mesh, NamedSharding, PartitionSpec

address = "127.0.0.1:" + sys.argv[2]
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_cpu_collectives_implementation", "gloo")
jax.distributed.initialize(address, 2, int(sys.argv[1]), coordinator_bind_address=address)
sharding = NamedSharding(Mesh(np.array(jax.devices()), ("rows",)), PartitionSpec("rows"))
x = jax.make_array_from_callback((16, 2), sharding, lambda _: np.ones((1, 2), np.float32))
try:
    np.asarray(x)
except RuntimeError:
    print("cannot be fetched")

class Box:
    def __init__(self, x):
        self.x = x

for mistake in (lambda: jax.jit(lambda box: box)(Box(x)), lambda: jax.jit(lambda x: x @ x)(x)):
    try:
        jaxexplain.explain(mistake)()
    except TypeError as error:
        print(error.__notes__[-1])
"""


def test_two_processes_explain_errors_about_a_global_array(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    script = tmp_path / "distributed.py"
    script.write_text(DISTRIBUTED)
    command = [sys.executable, script]
    workers = [
        subprocess.Popen([*command, str(n), str(port)], stdout=subprocess.PIPE, text=True)
        for n in (0, 1)
    ]
    try:
        outputs = [worker.communicate(timeout=180)[0] for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    for output in outputs:
        assert "cannot be fetched" in output
        assert "jaxexplain [unregistered-class]" in output
        assert "jaxexplain [shape-mismatch]" in output
        assert "float32[16,2]" in output
