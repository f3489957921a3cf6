"""JAX is asked what a library's function gives. Nobody may be able to tell."""

import logging
import sys

import jax
import pytest

import jaxexplain
from jaxexplain._jax.shapes import asking
from jaxexplain._jax.shapes.terms import Abstract, applied, literal
from jaxexplain._values.arrays import ArrayType

LAYERS = """
    import equinox as eqx, flax.linen as nn
    from flax import nnx
    rngs, key = nnx.Rngs(0), jax.random.key(0)
    first, second = nnx.Linear(3, 4, rngs=rngs), eqx.nn.Linear(4, 5, key=key)
    third = nn.Dense(6)
    x = jnp.sort(jax.vmap(second)(first(jnp.ones((2, 3)))))
    x = third.apply(third.init(key, x), x)
    try:
        x @ jnp.ones((7, 2))
    except TypeError as error:
        error.names = dict(globals())
        raise error from None
"""


@pytest.fixture
def failure(run, monkeypatch):
    """An error that has not been diagnosed yet, and on whose way JAX will have to be asked."""

    def failure(program):
        with monkeypatch.context() as patch:
            patch.setenv("JAXEXPLAIN", "0")
            error = run(program).error
        asking._asked.cache_clear()
        return error

    return failure


def diagnosed(error):
    found = jaxexplain.diagnose(error)
    assert found.cause == "shape-mismatch" and asking._asked.cache_info().misses
    return found


def test_it_is_handed_nothing_of_the_users_that_it_could_call(failure):
    error = failure("""
        import flax.linen as nn
        calls = []
        class Wrapped:
            def __array__(self, *_, **__):
                calls.append("array")
                return np.ones(3)
        class Sub(nn.Dense):
            def __call__(self, x):
                calls.append("subclass")
                return super().__call__(x)
        def start(*given):
            calls.append("initialiser")
            return jnp.zeros(given[1])
        a = jnp.asarray(Wrapped())
        b = jnp.apply_along_axis(lambda row: calls.append("function") or row, 0, jnp.sort(a))
        c, _ = Sub(4, kernel_init=start).init_with_output(jax.random.key(0), b)
        d = nn.Dense(5, kernel_init=start)
        jnp.sort(d.apply(d.init(jax.random.key(0), jnp.ones(4)), c)) @ b
    """)
    calls = sys.modules["main"].calls
    calls.clear()
    diagnosed(error)
    assert calls == []


def test_it_changes_no_live_object_and_leaves_no_array(failure):
    error = failure(LAYERS)
    count, arrays = int(error.names["rngs"].default.count[...]), jax.live_arrays()
    settings = dict(jax.config.values)
    diagnosed(error)
    assert {*map(id, jax.live_arrays())} <= {*map(id, arrays)}
    assert int(error.names["rngs"].default.count[...]) == count
    assert dict(jax.config.values) == settings


def test_no_listener_or_log_hears_of_it_and_nothing_is_compiled(failure, caplog, monkeypatch):
    error, heard = failure(LAYERS), []
    listeners = [lambda event, *_, **__: heard.append(event)]
    monkeypatch.setattr("jax._src.monitoring._event_duration_secs_listeners", listeners)
    monkeypatch.setattr("jax._src.compiler.compile_or_get_cached", heard.append)
    with jax.log_compiles(), caplog.at_level(logging.WARNING):
        diagnosed(error)
    assert (heard, caplog.records) == ([], [])
    jax.eval_shape(lambda: 1)
    assert heard


def test_it_reads_and_writes_no_file_of_the_users(failure, tmp_path):
    error = failure("""
        import os
        jnp.save("kept.npy", jnp.ones(3))
        x = jnp.sort(jnp.load("kept.npy"))
        os.remove("kept.npy")
        jnp.sort(jnp.ones(4)) @ x
    """)
    diagnosed(error)
    assert [path.name for path in tmp_path.iterdir()] == ["main.py"]


def array(*shape, dtype="float32"):
    return Abstract(ArrayType(shape, jax.numpy.dtype(dtype)), is_traced=False)


@pytest.mark.parametrize(
    "call",
    [
        applied(jax.numpy.nonzero, array(3)),
        applied(jax.numpy.zeros, array(dtype="int32")),
        applied(jax.lax.axis_index, literal("rows")),
        applied(jax.numpy.split, array(10**7), literal(10**7)),
    ],
    ids=["needs a value", "needs a size", "needs a context", "would not end"],
)
def test_what_cannot_be_told_from_types_is_unknown(call):
    assert asking.ask(call) is asking.NoAnswer.UNKNOWN
    assert jax.jit(lambda x: x + 1)(1) == 2
