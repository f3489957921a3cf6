"""Each program in programs/ says on its first line what the right answer is."""

from pathlib import Path

import jax
import pytest

FOLDER = Path(__file__).parent / "programs"

# The cause, a phrase of the report, and whether its patch makes the program pass.
ANSWERS = {
    "diffrax-max-steps": ("solver-contract", "500 fixed steps", True),
    "diffrax-tuple": ("solver-contract", "jnp.stack([y[1], -y[0]])", True),
    "eqx-setattr": ("module-state", "eqx.tree_at(lambda m: m.weight, m, m.weight * 2)", True),
    "haiku-scan-length": ("module-definition", "make the module once", False),
    "jax-grad-on-nnx": ("module-state", "nnx.value_and_grad", True),
    "linen-double-params": ("flax-variables", "net.apply(params,", True),
    "linen-init-rngs": ("prng-key", "in its first argument", False),
    "linen-params-unwrapped": ("flax-variables", "the whole of `variables`", True),
    "missing-jit-positional": ("removed-api", "static_argnums=(1,)", True),
    "missing-nnx-wrt": ("removed-api", "wrt=nnx.Param", True),
    "nnx-jit-method": ("method-self", "a function outside the class", False),
    "nnx-old-update": ("removed-api", "opt.update(model,", True),
    "optax-apply-on-eqx": ("optimiser-contract", "eqx.apply_updates", True),
    "optax-novograd-params": ("missing-params", "tx.update(grads, state, params)", True),
    "orbax-no-target": ("checkpoint-mismatch", "nnx.state(model)", False),
    "pure-callback-vectorized": ("removed-api", "vmap_method", False),
    "quantile-interpolation": ("removed-api", 'method="nearest"', True),
    "sentinel-leaf": ("unregistered-class", "state['best']", False),
    "sort-kind": ("removed-api", "stable=True", False),
}
NEEDS_NEW_NNX = ("nnx-old-update", "orbax-no-target")


def test_every_program_has_an_answer():
    answered = [*ANSWERS, "scan-sharded-carry"]
    assert sorted(path.stem for path in FOLDER.glob("*.py")) == sorted(answered)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_program_gets_the_answer_on_its_first_line(name, run, failing):
    if name in NEEDS_NEW_NNX:
        pytest.importorskip("flax", minversion="0.12")
    if name == "missing-jit-positional" and jax.__version_info__ < (0, 7):
        pytest.skip("this JAX takes the options of jit by position")
    cause, said, is_patched = ANSWERS[name]
    outcome = run((FOLDER / f"{name}.py").read_bytes())
    failing(outcome)
    assert outcome.cause == cause and said in " ".join(outcome.report.split())
    assert outcome.repaired() if is_patched else outcome.fix.diff is None


@pytest.mark.skipif(not hasattr(jax, "set_mesh"), reason="this JAX has no explicit sharding")
def test_a_carry_whose_sharding_changes(python, tmp_path):
    program = FOLDER / "scan-sharded-carry.py"
    alone = {"XLA_FLAGS": ""}  # it sets the number of devices itself
    report = " ".join(python("-m", "jaxexplain", "run", program, env=alone).stderr.split())
    assert "[carry-mismatch]" in report and "as P('i') coming back" in report
    text = program.read_text().replace("jnp.zeros(4)", "jax.device_put(jnp.zeros(4), P('i'))")
    (tmp_path / "mended.py").write_text(text)
    assert python("mended.py", env=alone).returncode == 0
