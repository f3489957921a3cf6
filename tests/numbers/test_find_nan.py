import collections
import re
import runpy
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax import lax

from jaxexplain import diagnose, find_nan
from jaxexplain._hosts.find_nan import results_of

PROGRAMS = sorted((Path(__file__).parents[2] / "benchmarks" / "corpus" / "nans").glob("*.py"))
UNTRACEABLE = "filter_after_root"


def marked(diagnosis):
    where = diagnosis._origin
    return where.text[where.start : where.end]


def said(diagnosis):
    return " ".join(str(diagnosis).split())


@pytest.mark.parametrize(
    "path", [p for p in PROGRAMS[::2] if p.stem != UNTRACEABLE], ids=lambda p: p.stem
)
def test_the_line_is_the_one_that_the_program_marks(path):
    if path.stem.startswith("nnx") and jax.__version_info__ < (0, 6):
        pytest.skip("it uses today's NNX")
    program = runpy.run_path(str(path))
    found = find_nan(program["function"], *program["args"])
    assert found.cause == "not-a-number"
    assert path.read_text().splitlines()[found._origin.line - 1].endswith("# culprit")


def test_a_finite_result_has_no_diagnosis_even_with_a_masked_nan():
    assert find_nan(lambda x: jnp.where(x > 0, jnp.log(x), 0), jnp.array([-1.0, 1.0])) is None


def test_of_two_in_one_array_it_blames_the_one_that_is_not_masked():
    def function(x, y):
        both = jnp.log(x) + jnp.sqrt(y)
        return jnp.where(x > 0, both, 0).sum()

    assert marked(find_nan(function, jnp.array([-1.0, 1]), jnp.array([1.0, -1]))) == "jnp.sqrt(y)"


def test_a_masked_nan_in_an_early_step_does_not_hide_a_later_one():
    def function(xs):
        def step(total, x):
            return total + jnp.where(x[0] > 0, jnp.log(x[0]), 0) + jnp.sqrt(x[1]), total

        return lax.scan(step, 0.0, xs)[0]

    found = find_nan(function, jnp.ones((500, 2)).at[3, 0].set(-1).at[400, 1].set(-1))
    assert marked(found) == "jnp.sqrt(x[1])" and "step 400 " in said(found)


def test_the_gradient_of_an_unselected_side_and_its_fix():
    def once(x):
        return jnp.where(x > 0, jnp.sqrt(x), 0).sum()

    def twice(x):
        return jnp.where(x > 0, jnp.sqrt(jnp.where(x > 0, x, 0.5)), 0).sum()

    x = jnp.array([1.0, -1.0])
    assert "use `where` twice" in said(find_nan(jax.jit(jax.grad(once)), x))
    assert find_nan(jax.jit(jax.grad(twice)), x) is None


FIXES = {
    "log_softmax": (lambda x: jnp.log(jax.nn.softmax(x)), jax.nn.log_softmax, [0.0, 200]),
    "log_sigmoid": (lambda x: jnp.log(jax.nn.sigmoid(x)), jax.nn.log_sigmoid, [-200.0]),
    "logsumexp": (lambda x: jnp.log(jnp.exp(x).sum()), jax.nn.logsumexp, [200.0]),
    "xlogy": (lambda p: p * jnp.log(p), lambda p: jax.scipy.special.xlogy(p, p), [0.0]),
    "finfo": (
        lambda x: jax.nn.softmax(jnp.where(x > 0, x, -jnp.inf)),
        lambda x: jax.nn.softmax(jnp.where(x > 0, x, jnp.finfo(x.dtype).min)),
        [0.0, 0],
    ),
    "under the root": (
        jax.grad(lambda x: jnp.linalg.norm(x)),
        jax.grad(lambda x: jnp.sqrt(jnp.sum(x**2) + 1e-12)),
        [0.0],
    ),
    "lstsq": (
        lambda a: jnp.linalg.solve(a, a[0]),
        lambda a: jnp.linalg.lstsq(a, a[0])[0],
        [[1.0, 1], [1, 1]],
    ),
    "edge of its domain": (
        lambda p: jax.scipy.special.ndtri(p),
        lambda p: jax.scipy.special.ndtri(jnp.clip(p, 0.1, 0.9)),
        [1.0],
    ),
}


@pytest.mark.parametrize("advice", FIXES)
def test_the_advice_works(advice):
    broken, mended, x = FIXES[advice]
    assert advice in said(find_nan(broken, jnp.array(x)))
    assert jnp.isfinite(mended(jnp.array(x))).all()


def test_an_input_is_named_by_its_path_and_no_value_is_shown():
    batch = {"dose": np.array([123.456, np.nan]), "site": "north"}
    found = find_nan(lambda batch, scale: batch["dose"] * scale, batch, scale=2)
    assert found.culprits[0].path == "batch['dose']" and "first at [1]" in said(found)
    assert "123" not in re.sub(r"\S+:\d+|\d+ \|", "", str(found))


def test_a_token_past_the_end_of_an_embedding():
    nnx = pytest.importorskip("flax.nnx")
    embed = nnx.Embed(26, 4, rngs=nnx.Rngs(0))
    report = said(find_nan(embed, jnp.array([1, 27])))
    assert "axis of size 26" in report and "num_embeddings" in report


def test_an_nnx_module_is_not_changed_and_its_new_state_counts():
    nnx = pytest.importorskip("flax.nnx")
    model = nnx.Linear(2, 2, rngs=nnx.Rngs(0))

    @nnx.jit
    def step(model):
        model.bias.value = model.bias.value / 0

    assert find_nan(step, model).culprits[1].path.startswith("model['bias']")
    assert jnp.isfinite(model.bias.value).all()


def test_nothing_is_donated_and_each_effect_runs_once():
    calls, x = [], jnp.array([2.0, 1.0, -1.0])

    def step(total, item):
        jax.debug.callback(lambda: calls.append("step"))
        return total + jnp.log(item), None

    def function(x):
        calls.append("python")
        total = lax.scan(step, 0.0, x)[0] + jnp.sqrt(x[2])
        return jax.pure_callback(lambda t: calls.append("host") or t, total, total), x

    assert marked(find_nan(jax.jit(function, donate_argnums=0), x)) == "jnp.log(item)"
    assert sorted(calls) == ["host", "python", "step", "step", "step"] and not x.is_deleted()


def test_bad_input_gets_a_clear_error():
    with pytest.raises(TypeError, match=r"Write `find_nan\(f, x\)`"):
        find_nan(jnp.ones(2))
    with pytest.raises(TypeError, match="outside `jit`"):
        jax.jit(lambda x: find_nan(jnp.log, x))(1.0)
    with pytest.raises(TypeError) as caught:
        find_nan(lambda x: x @ x, jnp.ones((2, 3)))
    assert diagnose(caught.value).cause == "shape-mismatch"


@jax.custom_vjp
def clipped(x):
    return x


clipped.defvjp(lambda x: (x, None), lambda _, g: (jnp.clip(g, -1, 1),))
OPERATIONS = st.sampled_from(
    [jnp.log, jnp.sqrt, jnp.exp, jax.nn.relu, clipped, jnp.cumsum, lambda x: 1 / x]
)
WRAPPERS = {
    "jit": jax.jit,
    "checkpoint": jax.checkpoint,
    "vmap": lambda f: lambda x: jax.vmap(f)(jnp.stack([x, x + 1]))[1],
    "scan": lambda f: lambda x: lax.scan(lambda c, _: (f(c), c), x, length=4, reverse=True)[1][0],
    "cond": lambda f: lambda x: lax.cond(x[0] > 0, f, jnp.negative, x),
    "where": lambda f: lambda x: jnp.where(x > 0, f(x), 0),
}
OUTERMOST = {
    "plain": lambda f: f,
    "grad": lambda f: jax.grad(lambda x: f(x).sum()),
    "while": lambda f: (
        lambda x: jax.vmap(
            lambda n: lax.while_loop(lambda s: s[0] < n, lambda s: (s[0] + 1, f(s[1])), (0, x))[1]
        )(jnp.array([1, 3]))
    ),
}


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(
    OPERATIONS,
    st.lists(st.sampled_from(list(WRAPPERS)), min_size=1, max_size=2),
    st.sampled_from(list(OUTERMOST)),
    st.lists(st.sampled_from([-1.5, 0.0, 0.75, 3.0]), min_size=3, max_size=3),
)
def test_the_evaluation_gives_what_the_function_gives(function, wrappers, outermost, items):
    for name in wrappers:
        function = WRAPPERS[name](function)
    function, x = OUTERMOST[outermost](function), jnp.array(items)
    (found,) = results_of(function, [x], {}).values()
    np.testing.assert_allclose(found.array, function(x), rtol=1e-4)
    blamed = sum(found.births.values(), np.zeros(found.array.shape, int))
    np.testing.assert_array_equal(blamed, ~np.isfinite(found.array))


class Metrics:
    def __init__(self, loss):
        self.loss = loss


@pytest.mark.parametrize(
    ("pack", "path"),
    [
        (Metrics, "result.loss"),
        (lambda loss: {"all": Metrics([Metrics(loss)])}, "result['all'].loss[0].loss"),
        (lambda loss: collections.deque([loss]), "result[0]"),
        (lambda loss: lambda: loss, "result.loss"),
    ],
)
def test_a_nan_is_found_in_a_result_that_is_no_pytree(pack, path):
    def step(x):
        return pack(jnp.log(x).sum())

    found = find_nan(step, -jnp.ones(3))
    assert marked(found) == "jnp.log(x)" and path in said(found)
    assert find_nan(step, jnp.ones(3)) is None


@pytest.mark.parametrize("step", [lambda x: None, lambda x: (jnp.log(v) for v in x)])
def test_a_result_that_cannot_be_looked_into_is_refused(step):
    with pytest.raises(TypeError, match="find_nan"):
        find_nan(step, -jnp.ones(3))
