from inline_snapshot import snapshot


def test_dates_get_advice_only(run):
    outcome = run("""
        jnp.asarray(np.array(["2020-01-01"], dtype="datetime64[D]"))
    """)
    assert outcome.report == snapshot("""\
jaxexplain [unsupported-dtype]: `np.array(["2020-01-01"], dtype="datetime64[D]")`
  has dtype datetime64[D], and JAX has no dates or durations.
 --> main.py:5
  |
5 | jnp.asarray(np.array(["2020-01-01"], dtype="datetime64[D]"))
  |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
   np.array(["2020-01-01"], dtype="datetime64[D]") is a NumPy datetime64[D][1]

fix: divide by the unit of time that you want, to get plain numbers.
    (x - start) / np.timedelta64(1, "D")
more: jaxexplain show unsupported-dtype\
""")


def test_a_structured_array_becomes_a_dict(run):
    outcome = run("""
        rows = np.zeros(2, dtype=[("a", "f4"), ("b", "i4")])
        assert jax.jit(lambda r: r["a"].sum())(rows) == 0
    """)
    assert outcome.cause == "unsupported-dtype"
    assert "rows.dtype.names" in outcome.repaired()


def test_a_decimal_becomes_a_float(run):
    outcome = run("""
        from decimal import Decimal
        assert jnp.sqrt(Decimal(4)) == 2
    """)
    assert outcome.cause == "unsupported-dtype"
    assert "float(Decimal(4))" in outcome.repaired()


def test_bfloat16_is_supported(run):
    outcome = run("""
        jax.jit(lambda x: x.missing)(np.ones(2, jnp.bfloat16))
    """)
    assert outcome.diagnosis is None
