from inline_snapshot import snapshot


def test_a_selection_is_followed_to_its_reduction(run):
    outcome = run("""
        @jax.jit
        def error(guess, truth):
            known = truth > 0
            gaps = guess[known] - truth[known]
            return jnp.sum(gaps**2) / len(gaps)
        assert error(jnp.ones(3), jnp.array([0.0, 2.0, 3.0])) == 2.5
    """)
    assert outcome.report == snapshot("""\
jaxexplain [boolean-mask]: The size of `guess[known]` depends on the values of
  `known`, which is traced by `jit` in `error`. Every size must be known while
  tracing.
 --> main.py:8
  |
8 |     gaps = guess[known] - truth[known]
  |            ^^^^^^^^^^^^
   known is a traced bool[3]
   truth is float32[3], passed to `error` (main.py:10) and traced by `jit`

`known` is traced because of
 --> main.py:5
5 | @jax.jit
  |  ^^^^^^^

fix: keep the whole array, and give the mask to the reduction as `where=`.
  (check it)
  -     gaps = guess[known] - truth[known]
  -     return jnp.sum(gaps**2) / len(gaps)
  +     gaps = guess - truth
  +     return jnp.sum(gaps**2, where=known) / jnp.sum(known)
  check that the other items do no harm: they are now computed too.
more: jaxexplain show boolean-mask\
""")
    assert outcome.repaired()


def test_a_mask_of_rows_is_broadcast(run):
    outcome = run("""
        @jax.jit
        def highest(points, keep):
            return points[keep].max(axis=0)
        assert highest(jnp.eye(2), jnp.array([True, False])).tolist() == [1, 0]
    """)
    assert "where=keep[:, None], initial=-jnp.inf" in outcome.repaired()


def test_missing_values_stay_out_of_the_gradient(run):
    outcome = run("""
        def loss(w, x, y):
            seen = ~jnp.isnan(y)
            return jnp.mean((w * x[seen] - y[seen]) ** 2)
        assert jax.jit(jax.grad(loss))(1.0, jnp.ones(2), jnp.array([0.0, jnp.nan])) == 2
    """)
    assert outcome.repaired()


def test_a_masked_update_becomes_where(run):
    outcome = run("""
        flipped = jax.jit(lambda x: x.at[x < 0].multiply(-1))(jnp.array([-2, 3]))
        assert flipped.tolist() == [2, 3]
    """)
    assert "jnp.where(x < 0, x * -1, x)" in outcome.repaired()


def test_the_first_hit_needs_a_size_of_one(run):
    outcome = run("first = jax.jit(lambda x: jnp.nonzero(x)[0][0])(jnp.array([0, 4]))")
    assert "size=1" in outcome.repaired()


def test_any_other_size_is_left_to_the_author(run):
    outcome = run("jax.jit(lambda labels: jnp.bincount(labels))(jnp.arange(3))")
    assert "length=" in outcome.fix.summary
    assert outcome.fix.diff is None


def test_a_numpy_mask_of_the_wrong_length_is_not_blamed(run):
    assert run("jax.jit(lambda x: np.ones(3)[np.ones(2) > 0])(1.0)").diagnosis is None
