import pytest
from inline_snapshot import snapshot

# Each program, and a part of its text once it is repaired.
PATCHED = {
    "vector": (
        "jax.vmap(lambda u, v: u @ v)(jnp.ones((5, 3)), jnp.ones(3))",
        "in_axes=(0, None)",
    ),
    "scalar": (
        """
        @jax.vmap
        def scale(x, factor):
            return x * factor
        scale(jnp.ones(3), 2.0)
        """,
        "partial(jax.vmap, in_axes=(0, None))",
    ),
    "scalar-leaf": (
        'jax.vmap(lambda d: d["x"] * d["rate"])({"x": jnp.ones(3), "rate": 0.5})',
        '({"x": 0, "rate": None},)',
    ),
    "too-few-entries": (
        "jax.vmap(lambda a, b, c: a * b * c, (0, None))(jnp.ones(3), 1.0, jnp.ones(3))",
        "(0, None, 0)",
    ),
    "keyword": (
        "jax.vmap(lambda x, rate: x * rate, in_axes=(0, None))(jnp.ones(3), rate=2.0)",
        "(jnp.ones(3), 2.0)",
    ),
    "one-key": (
        """
        key, xs = jax.random.key(0), jnp.ones(3)
        jax.vmap(lambda key, x: x + jax.random.normal(key))(key, xs)
        """,
        "jax.random.split(key, xs.shape[0])",
    ),
    "scan-count": (
        "jax.lax.scan(lambda c, _: (c + 1, c), 0, 10)",
        "None, length=10",
    ),
    "equinox": (
        """
        import equinox as eqx
        model = eqx.nn.Linear(3, 2, key=jax.random.key(0))
        eqx.filter_vmap(lambda model, x: model(x))(model, jnp.ones((5, 3)))
        """,
        "in_axes=(None, 0)",
    ),
    "nnx": (
        """
        from flax import nnx
        @nnx.vmap
        def forward(model, x):
            return model(x)
        forward(nnx.Linear(3, 2, rngs=nnx.Rngs(0)), jnp.ones((5, 3)))
        """,
        "in_axes=(None, 0)",
    ),
    "linen": (
        """
        import flax.linen as nn
        class Scale(nn.Module):
            def __call__(self, x, gain):
                return x * gain
        class Net(nn.Module):
            @nn.compact
            def __call__(self, x):
                return nn.vmap(Scale)()(x, x.mean(0))
        Net().init(jax.random.key(0), np.linspace([0, 0, 0], 1, 5))
        """,
        "in_axes=(0, None)",
    ),
    "out-axis-too-high": (
        "jax.vmap(lambda x: (x, x.sum()), out_axes=1)(jnp.ones((3, 2)))",
        "out_axes=(1, 0)",
    ),
    "out-axes-none": (
        "jax.vmap(lambda x: (x, 2 * x), out_axes=(0, None))(jnp.ones(3))",
        "out_axes=(0, 0)",
    ),
    "mapped-keyword": (
        "jax.vmap(lambda x, rate: x * rate)(jnp.ones(3), rate=2.0)",
        "(0, None))(jnp.ones(3), 2.0)",
    ),
    "wrong-axis": (
        "jax.vmap(jnp.outer, in_axes=(0, 1))(jnp.ones((6, 3)), jnp.ones((6, 2)))",
        "in_axes=(0, 0)",
    ),
    "dict-for-tuple": (
        'jax.vmap(lambda d: d["a"], in_axes={"a": 0})({"a": jnp.ones(3)})',
        '({"a": 0},)',
    ),
}
# Each program, and a part of its report.
ADVISED = {
    "scan-transposed": (
        """
        a, b = jnp.ones((2, 5)), jnp.ones(5)
        jax.lax.scan(lambda c, x: (c, x), 0, (a, b))
        """,
        "moveaxis",
    ),
    "haiku": (
        """
        import haiku as hk
        add = hk.vmap(lambda x, y: x + y, split_rng=False)
        hk.transform(add).apply({}, None, jnp.ones(9), jnp.ones(10))
        """,
        "9 for `x`",
    ),
    "missing-key": (
        'jax.vmap(lambda d: d["a"], in_axes=({"a": 0},))({"a": jnp.ones(3), "b": 1.0})',
        "'b'",
    ),
    "data-of-two-lengths": (
        "jax.vmap(lambda x, y: x * y)(jnp.ones(9), jnp.ones(10))",
        "change the 10 to 9",
    ),
    "nothing-mapped": (
        "jax.vmap(jnp.sin, in_axes=None)(jnp.ones(3))",
        "no array to go along",
    ),
    "out-axes-structure": (
        "jax.vmap(lambda x: (x, x), out_axes=(0, 0, 0))(jnp.ones(3))",
        "out_axes is (0, 0, 0)",
    ),
    "scan-length": (
        "jax.lax.scan(lambda c, x: (c, x), 0, jnp.ones(3), length=4)",
        "`length` is 4",
    ),
    "scan-nothing": (
        "jax.lax.scan(lambda c, x: (c, x), 0, None)",
        "length=count",
    ),
}


def test_the_report(run):
    outcome = run("""
        def predict(params, x):
            return params["w"] @ x + params["b"]
        jax.vmap(predict)({"w": jnp.ones((2, 3)), "b": jnp.ones(2)}, jnp.ones((5, 3)))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [vmap-axes]: `vmap` needs one size for all the axes that it goes
  along. It is 2 for `params['w']`, but 5 for `x`.
 --> main.py:7
  |
7 | jax.vmap(predict)({"w": jnp.ones((2, 3)), "b": jnp.ones(2)}, jnp.ones((5, 3)))
  |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   params['w'] is float32[2,3], with size 2 on axis 0
   params['b'] is float32[2], with size 2 on axis 0
   x is float32[5,3], with size 5 on axis 0

fix: share `params` among all items, with None in `in_axes`. (check it)
  - jax.vmap(predict)({"w": jnp.ones((2, 3)), "b": jnp.ones(2)}, jnp.ones((5, 3)))
  + jax.vmap(predict, in_axes=(None, 0))({"w": jnp.ones((2, 3)), "b": jnp.ones(2)}, jnp.ones((5, 3)))
  check that it is the same for all items, and no batch of the wrong size.
more: jaxexplain show vmap-axes\
""")
    assert outcome.repaired()


@pytest.mark.parametrize("name", PATCHED)
def test_the_patch_repairs_it(run, name):
    program, expected = PATCHED[name]
    outcome = run(program + "\n")
    assert outcome.cause == "vmap-axes"
    assert expected in outcome.repaired()


@pytest.mark.parametrize("name", ADVISED)
def test_unknown_intent_gets_advice_and_no_patch(run, name):
    program, expected = ADVISED[name]
    outcome = run(program)
    assert outcome.cause == "vmap-axes"
    assert expected in " ".join(outcome.report.split())
    assert not any(fix.diff for fix in outcome.diagnosis.fixes)


def test_an_ordinary_slip_nearby_is_not_blamed(run):
    outcome = run("""
        jax.vmap(lambda x, y: x * y)(jnp.ones(3))
    """)
    assert outcome.diagnosis is None
