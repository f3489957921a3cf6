from inline_snapshot import snapshot


def test_a_whole_argument_becomes_static(run):
    outcome = run("""
        @jax.jit
        def pool(x, how):
            return getattr(x, how)()
        assert pool(jnp.ones(2), how="sum") == 2
    """)
    assert outcome.report == snapshot("""\
jaxexplain [string-leaf]: `how` is a string, and `jit` takes only arrays and
  numbers.
 --> main.py:8
  |
8 | assert pool(jnp.ones(2), how="sum") == 2
  |                              ^^^^^
   how is a str

fix: make `how` static with `static_argnames`. It compiles once for each value.
  (check it)
  main.py:4
  + from functools import partial

  - @jax.jit
  + @partial(jax.jit, static_argnames="how")
  check that it takes few values: each compiles again.
more: jaxexplain show string-leaf\
""")
    assert outcome.repaired()


def test_an_entry_that_is_never_read_is_dropped(run):
    outcome = run("""
        batch = {"x": jnp.ones(2), "id": np.array(["a", "b"])}
        out = jax.jit(lambda row: row["x"])(batch)
        assert out.sum() == 2
    """)
    assert outcome.cause == "string-leaf"
    assert 'if k != "id"' in outcome.repaired()


def test_a_flax_field_becomes_static(run):
    outcome = run("""
        from flax import struct
        @struct.dataclass
        class Layer:
            w: float
            name: str = "first"
        assert jax.jit(lambda layer: layer.w)(Layer(1.0)) == 1
    """)
    assert outcome.cause == "string-leaf"
    assert 'struct.field(default="first", pytree_node=False)' in outcome.repaired()


def test_an_unparsed_number_is_parsed(run):
    outcome = run("""
        settings = {"rate": "0.5"}
        assert jax.jit(lambda s: s["rate"] * 2)(settings) == 1
    """)
    assert outcome.cause == "string-leaf"
    assert 'float("0.5")' in outcome.repaired()


def test_a_returned_string_is_found_in_the_result(run):
    outcome = run("""
        def step(c, _):
            return c, {"tag": "x"}
        jax.lax.scan(step, 0.0, length=2)
    """)
    assert outcome.cause == "string-leaf"
    assert "step(...)[1]['tag']" in outcome.diagnosis.message


def test_a_static_string_is_innocent(run):
    outcome = run("""
        jax.jit(lambda x, how: {}[how], static_argnums=1)(1.0, "sum")
    """)
    assert outcome.diagnosis is None


def test_a_flag_that_a_library_computes_with_is_not_parsed_at_its_use(run):
    outcome = run("""
        import argparse, optax
        parser = argparse.ArgumentParser()
        parser.add_argument("--lr", default=1e-3)
        flags = parser.parse_args(["--lr", "3e-4"])
        optax.warmup_cosine_decay_schedule(0.0, flags.lr, 1, 100)
    """)
    assert outcome.cause == "string-leaf"
    assert "type=float" in outcome.report
    assert "float(flags.lr)" not in outcome.report


def test_a_string_that_a_library_compares_with_a_number(run):
    outcome = run("""
        import optax
        optax.cosine_decay_schedule(0.1, "100")
    """)
    assert outcome.cause == "string-leaf"
    assert 'float("100")' in outcome.repaired()


def test_arithmetic_on_a_string_outside_jax_is_not_ours(run):
    assert run('import colorsys\ncolorsys.rgb_to_yiq("1", 0.0, 0.0)').diagnosis is None
