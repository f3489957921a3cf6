"""Each program in programs/ says on its first line what the right answer is."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "programs"

# The start of the line that is blamed, what the report says, and what it must not.
ANSWERS = {
    "argparse-lr-string": ('p.add_argument("--lr"', "type=float", "float(cfg.lr)"),
    "carry-counter-float": ("s2 = S(s.pos + 1, s.t + 1.0)", "s.t + 1)", "as float32,"),
    "carry-order-into-dense": ("jax.lax.scan(env_step", "(state, obs), None", "ravel"),
    "container-changed-by-a-call": ('s["w"] = np.array(', "main.py:5", "main.py:6"),
    "diffrax-t-blamed-on-vmap": ("if t > 0.5", "diffeqsolve", "by `vmap`"),
    "eqx-int-param": ("field = Field(jnp.array([1, 2])", "gradient", "  eqx.filter(model, "),
    "grad-has-aux-unpack": ("loss, grads = jax.grad(", "jax.value_and_grad", "building"),
    "heads-do-not-divide": (None, "which `n_heads` = 3 (main.py:7) does not divide", "likely"),
    "hierarchical-index": (None, "`a` has shape", "likely"),
    "pandas-string-index": ("jnp.ones(2)[site]", "pd.Categorical(", "astype"),
    "transition-fields-swapped": ("return c, Transition(", "Transition(action, logp)", "astype"),
}
ADVISED = {"heads-do-not-divide", "hierarchical-index"}


def test_every_program_has_an_answer():
    assert sorted(path.stem for path in FOLDER.glob("*.py")) == sorted(ANSWERS)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_program_gets_the_answer_on_its_first_line(name, run, failing):
    origin, said, unsaid = ANSWERS[name]
    outcome = run((FOLDER / f"{name}.py").read_bytes())
    failing(outcome)
    assert outcome.origin.startswith(origin) if origin else not outcome.origin, outcome.report
    assert said in " ".join(outcome.report.split()) and unsaid not in outcome.report
    if name in ADVISED:
        assert not any(fix.diff for fix in outcome.diagnosis.fixes)
    else:
        assert outcome.patched().error is None
