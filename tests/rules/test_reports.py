"""Programs after public reports, each of which stands for a kind of mistake."""

from pathlib import Path

import jax
import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks" / "corpus" / "reports"
ANSWERS = {
    "function-in-residuals": ("custom-derivative-contract", "as a residual"),
    "haiku-key-outside-transform": ("unbound-module", "make a key yourself"),
    "nnx-vmap-of-layer": ("call-contract", "lambda x:"),
    "optax-lbfgs-like-adam": ("missing-params", "value_fn=loss_fn"),
    "bathtub-drain-steps": ("solver-contract", "root_finder="),
    "talent-show-marks": ("sample-site", "more than one size"),
    "ledger-edges-and-bins": ("call-contract", "reorder"),
    "echo-filter-callback-on-tangent": ("callback-contract", "custom_vjp"),
    "diffrax-field-returns-function": ("solver-contract", "returns the function"),
    "eqx-filter-grad-keyword": ("call-contract", "given by keyword"),
    "grad-by-keyword": ("call-contract", "given by keyword"),
    "haiku-transformed-called": ("call-contract", ".apply"),
    "linen-gradient-of-batch": ("optimiser-contract", "argnums=1"),
    "ndarray-as-constructor": ("call-contract", "jnp.array"),
    "nnx-attention-no-dropout-key": ("prng-key", "pass a key as `dropout_rng=`"),
    "nnx-tolinen-instance": ("call-contract", "to_linen(Head)"),
    "numpyro-number-as-distribution": ("call-contract", "a Distribution"),
    "numpyro-reparam-observed": ("failed-check", "needs `bearings is None`"),
    "numpyro-subsample-unseeded": ("prng-key", "'households'"),
    "optax-custom-rule-sees-masked": ("optimiser-contract", "MaskedNode"),
    "optax-mask-taken-for-schedule": ("optimiser-contract", "static_args"),
    "scan-over-nothing": ("bad-index", "it is empty"),
    "custom-vjp-size-argument": ("traced-shape", "nondiff_argnums"),
}


@pytest.mark.skipif(jax.__version_info__ < (0, 10), reason="they use today's libraries")
@pytest.mark.parametrize("name", ANSWERS)
def test_it_gets_its_cause_and_any_patch_repairs_it(name, run):
    cause, said = ANSWERS[name]
    (case,) = FOLDER.glob(f"*/{name}")
    outcome = run((case / "broken.py").read_bytes())
    if "dropout_rng is required" in str(outcome.error):
        pytest.skip("this Flax names the missing key itself")
    assert outcome.cause == cause, outcome.diagnosis or outcome.error
    assert said in " ".join(outcome.report.split())
    if outcome.diagnosis.fixes and outcome.fix.diff:
        assert outcome.repaired()


@pytest.mark.skipif(jax.__version_info__ < (0, 10), reason="they use today's libraries")
@pytest.mark.parametrize(
    ("name", "innocent"),
    [
        ("linen-settings-differ-at-render", "['params']"),
        ("diffrax-field-returns-function", "likely"),
    ],
)
def test_what_is_right_is_not_marked_as_the_mistake(name, innocent, run):
    (case,) = FOLDER.glob(f"*/{name}")
    assert innocent not in run((case / "broken.py").read_bytes()).report
