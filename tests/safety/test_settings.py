"""JAX's settings, Python's and ours."""

import contextlib
import warnings

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxexplain import diagnose, explain

TEMPORARY = 'jax.jit(lambda state: state)(dict(tag="".join("ab")))'


@contextlib.contextmanager
def configured(name, value):
    before = getattr(jax.config, name)
    jax.config.update(name, value)
    try:
        yield
    finally:
        jax.config.update(name, before)


@pytest.mark.parametrize(
    "mode", ["off", "tracebackhide", "remove_frames", "quiet_remove_frames", "auto"]
)
def test_every_filtering_mode(run, mode):
    with configured("jax_traceback_filtering", mode):
        assert run(TEMPORARY).paths == ["state['tag']"]
        reworded = run(
            f"try:\n    {TEMPORARY}\nexcept TypeError:\n    raise RuntimeError from None"
        )
        assert reworded.paths == ["state['tag']"]


def test_with_jit_disabled(run):
    with jax.disable_jit():
        assert run("jax.jit(jnp.sum)(np.array([1.0], dtype=object))").cause == "object-dtype"


def test_with_x64_a_40_bit_integer_is_innocent(run):
    with configured("jax_enable_x64", True):
        assert run('jax.jit(lambda tree: tree)([2**40, "text"])').paths == ["tree[1]"]
        assert "int64" in run("jax.jit(lambda n: n)(2**70)").report


def test_with_warnings_as_errors(run):
    with warnings.catch_warnings(action="error"):
        outcome = run('@jax.jit\ndef pool(x, how):\n    return x\npool(1.0, "max")')
    assert outcome.fix.diff


def test_code_with_no_source():
    with pytest.raises(TypeError) as caught, explain():
        exec(TEMPORARY, {"jax": jax})
    found = diagnose(caught.value)
    assert found.culprits[0].path == "state['tag']"
    assert found.to_dict()["location"] == {"file": "<string>", "line": 1}


def test_the_repl(python):
    typed = f"import jax, jaxexplain\nwith jaxexplain.explain():\n    {TEMPORARY}\n\n"
    assert "jaxexplain [string-leaf]: `state['tag']`" in python("-i", input=typed).stderr


def test_jaxexplain_0_turns_everything_off(monkeypatch):
    monkeypatch.setenv("JAXEXPLAIN", "0")
    assert explain(jnp.sum) is jnp.sum
    with pytest.raises(TypeError) as caught, explain():
        jnp.sum(np.array([1.0], dtype=object))
    assert diagnose(caught.value) is None
    assert "jaxexplain" not in str(vars(caught.value))


def test_jax_may_be_imported_and_configured_after_jaxexplain(python):
    program = (
        "import os, sys, jaxexplain\n"
        "with jaxexplain.explain():\n"
        "    assert not {'jax', 'rich', 'numpy'} & set(sys.modules)\n"
        "    import jax\n"
        "    assert not any('jaxexplain' in repr(finder) for finder in sys.meta_path)\n"
        f"    {TEMPORARY}\n"
    )
    assert "jaxexplain [string-leaf]: `state['tag']`" in python("-c", program).stderr
