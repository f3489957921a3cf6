import jax
import pytest
from inline_snapshot import snapshot


def test_a_loss_left_beside_the_gradients(run):
    outcome = run("""
        x = jnp.ones(3)
        p = {"w": x}
        g = jax.value_and_grad(lambda p: p["w"].sum())(p)
        jax.tree.map(lambda a, b: a - b, p, g)
    """)
    assert outcome.report == snapshot("""\
jaxexplain [structure-mismatch]: `jax.tree.map` needs `p` and `g` to have the
  same structure.
 --> main.py:8
  |
8 | jax.tree.map(lambda a, b: a - b, p, g)
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   g is a tuple of 2
   p is a dict with keys 'w'

`g` is from
 --> main.py:7
7 | g = jax.value_and_grad(lambda p: p["w"].sum())(p)
  |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

`p` is from
 --> main.py:6
6 | p = {"w": x}
  |     ^^^^^^^^

 --> main.py:7
  |
7 | g = jax.value_and_grad(lambda p: p["w"].sum())(p)
  | ^ `g` takes all 2 values, which are not unpacked

fix: unpack them. (check it)
  - g = jax.value_and_grad(lambda p: p["w"].sum())(p)
  + _, g = jax.value_and_grad(lambda p: p["w"].sum())(p)
  check that this is what you meant: it was tried on shapes and types only.
more: jaxexplain show structure-mismatch\
""")
    assert "_, g = " in outcome.repaired()


def test_an_optimiser_state_of_other_parameters(run):
    outcome = run("""
        import optax
        x = jnp.ones(3)
        p = {"w": x, "b": x}
        tx = optax.adam(.1)
        s = tx.init({"w": x})
        tx.update(jax.grad(lambda p: p["w"].sum())(p), s)
    """)
    assert outcome.cause == "structure-mismatch"
    assert "lacks 'b'" in outcome.report


def test_a_chex_assertion(run):
    outcome = run("""
        import chex
        x = jnp.ones(3)
        chex.assert_trees_all_close({"a": x}, {"b": x})
    """)
    assert outcome.cause == "structure-mismatch"
    assert "lacks 'a'" in outcome.report


def test_tangents_in_a_list(run):
    outcome = run("""
        x = jnp.ones(3)
        _, f = jax.linearize(lambda a: a[0], (x, x))
        f([x, x])
    """)
    assert outcome.cause == "structure-mismatch"
    assert "f((x, x))" in outcome.repaired()


def test_is_leaf_is_respected(run):
    outcome = run("""
        x = jnp.ones(3)
        jax.tree.map(lambda a, b: a, {"a": None, "b": [x]}, {"a": x, "b": [x, x]}, is_leaf=lambda v: v is None)
    """)
    assert outcome.cause == "structure-mismatch"
    assert outcome.paths == ["rest[0]['b']", "tree['b']"]
    assert "['b'] is a list of 2" in outcome.report


def test_a_missing_tangent(run):
    outcome = run("""
        p = {"a": 1.0, "b": 2.0}
        jax.jvp(lambda p: p["a"] * p["b"], (p,), ({"a": 1.0},))
    """)
    assert outcome.cause == "structure-mismatch"
    assert '"b": 0.0' in outcome.repaired()


def test_an_error_in_the_mapped_function_is_not_ours(run):
    outcome = run("""
        x = jnp.ones(3)
        jax.tree.map(lambda a, b: int("a"), [x], [[x]])
    """)
    assert outcome.diagnosis is None


def test_an_optimiser_state_made_one_level_up_is_fixed_at_init(run):
    outcome = run("""
        import optax
        variables = {"params": {"w": jnp.ones(3)}}
        tx = optax.adam(.1)
        state = tx.init(variables)
        tx.update({"w": jnp.ones(3)}, state)
    """)
    assert 'tx.init(variables["params"])' in outcome.repaired()


def test_a_state_is_never_to_be_rebuilt_from_what_is_no_gradient(run):
    outcome = run("""
        import optax
        from flax.training.train_state import TrainState
        ts = TrainState.create(apply_fn=None, params={"w": jnp.ones(2)}, tx=optax.adam(1e-3))
        def loss_fn(p):
            pg, vf = p["w"].sum(), p["w"].mean()
            return pg + vf, (pg, vf)
        loss, grads = jax.grad(loss_fn, has_aux=True)(ts.params)
        ts.apply_gradients(grads=grads)
    """)
    assert outcome.paths == ["ts.opt_state[0].mu", "grads"]
    assert outcome.origin.startswith("loss, grads =")
    assert not any("opt_state" in fix.summary for fix in outcome.diagnosis.fixes)


needs_strict_optax = pytest.mark.skipif(
    jax.__version_info__ < (0, 5), reason="with the Optax for this JAX, the update goes through"
)
INTEGER_PARAMETER = """
    import equinox as eqx, optax
    class Field(eqx.Module):
        rates: jax.Array
        w: jax.Array
    field = Field({rates}, jnp.ones(2))
    opt = optax.adamw(1e-2)
    opt_state = opt.init(eqx.filter(field, eqx.is_array))
    g = eqx.filter_grad(lambda m: ({term}).sum())(field)
    opt.update(g, opt_state, eqx.filter(field, eqx.is_array))
"""


@needs_strict_optax
def test_an_integer_parameter_gets_no_gradient(run):
    outcome = run(INTEGER_PARAMETER.format(rates="jnp.array([1, 2])", term="m.rates * m.w"))
    assert outcome.report == snapshot("""\
jaxexplain [structure-mismatch]: `rates` holds integers, so a filtered gradient
  has None for it. `opt.update` needs `g` and `opt_state[0].nu` to have the
  same structure.
  --> main.py:13
   |
13 | opt.update(g, opt_state, eqx.filter(field, eqx.is_array))
   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   opt_state[0].nu.rates is int32[2]
   g.rates is None

`opt_state[0].nu.rates` is from
  --> main.py:11
11 | opt_state = opt.init(eqx.filter(field, eqx.is_array))
   |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

`g.rates` is from
  --> main.py:12
12 | g = eqx.filter_grad(lambda m: (m.rates * m.w).sum())(field)
   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

fix: if `rates` is to be trained, make it of floats. (check it)
  main.py:9
  - field = Field(jnp.array([1, 2]), jnp.ones(2))
  + field = Field(jnp.array([1.0, 2.0]), jnp.ones(2))
  check that nothing needs `rates` as integers.
or: filter what the optimiser's `init` gets with `eqx.is_inexact_array`, which
  keeps only what has a gradient.
more: jaxexplain show structure-mismatch\
""")
    assert outcome.origin.startswith("field = Field(")
    assert "jnp.array([1.0, 2.0])" in outcome.repaired()


@pytest.mark.parametrize(
    ("rates", "term"),
    [("jnp.array([0, 1])", "m.w[m.rates]"), ("jnp.zeros(2, dtype=int)", "m.rates * m.w")],
)
@needs_strict_optax
def test_integers_that_are_meant_are_filtered_out(run, rates, term):
    outcome = run(INTEGER_PARAMETER.format(rates=rates, term=term))
    assert "`rates` holds integers" in outcome.diagnosis.message
    assert "`eqx.is_inexact_array`" in outcome.fix.summary
    assert not any(fix.diff for fix in outcome.diagnosis.fixes)


@needs_strict_optax
def test_an_integer_parameter_of_a_layer_in_another_file(run_files):
    outcome = run_files(
        """
        import equinox as eqx, optax
        from layers import Field
        net = [Field([1, 2])]
        opt = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(1e-2))
        @eqx.filter_jit
        def step(net, state):
            value, grads = eqx.filter_value_and_grad(lambda m: (m[0].rates * m[0].w).sum())(net)
            return value, opt.update(grads, state)
        step(net, opt.init(eqx.filter(net, eqx.is_array)))
        """,
        layers="""
        import equinox as eqx
        class Field(eqx.Module):
            rates: jax.Array
            w: jax.Array
            def __init__(self, rates):
                self.rates, self.w = jnp.asarray(rates), jnp.ones(2)
        """,
    )
    assert "Field([1.0, 2.0])" in outcome.repaired()
