from inline_snapshot import snapshot


def test_boxed_numbers_are_converted_where_they_are_made(run):
    outcome = run("""
        table = np.array([["north", 1.5], ["south", 2]], dtype=object)
        batch = {"size": table[:, 1], "weight": jnp.ones(2)}
        total = jax.jit(lambda data: data["size"] @ data["weight"])(batch)
        assert total == 3.5
    """)
    assert outcome.report == snapshot("""\
jaxexplain [object-dtype]: `data['size']` is a NumPy array of dtype object,
  which JAX cannot use. It holds plain numbers (float and int), each boxed as a
  Python object.
 --> main.py:7
  |
7 | total = jax.jit(lambda data: data["size"] @ data["weight"])(batch)
  |                                                             ^^^^^
   data['size'] is a NumPy object[2], passed in `batch`

`data['size']` is from
 --> main.py:6
6 | batch = {"size": table[:, 1], "weight": jnp.ones(2)}
  |                  ^^^^^^^^^^^

fix: convert it to a numeric dtype. (check it)
  main.py:6
  - batch = {"size": table[:, 1], "weight": jnp.ones(2)}
  + batch = {"size": table[:, 1].astype(float), "weight": jnp.ones(2)}
  check that the items keep their values as numbers.
note: JAX suggests static_argnames. That is wrong here: `data` holds arrays,
  which cannot be static.
more: jaxexplain show object-dtype\
""")
    assert outcome.repaired()


def test_mixed_columns_are_named_and_get_no_patch(run):
    outcome = run('jnp.asarray(np.array([[1.0, "a", 2.0], [3.0, "b", 4.0]], dtype=object))')
    assert "str in column 1" in outcome.diagnosis.message
    assert outcome.fix.diff is None


def test_instances_are_named_by_class(run):
    outcome = run("""
        class Coin:
            def __init__(self, grams):
                self.grams = grams
        coins = np.array([Coin(2.0), Coin(3.0)])
        assert jnp.sum(coins) == 5.0
    """)
    assert "instances of `Coin`" in outcome.diagnosis.message
    assert "item.grams for item in coins" in outcome.repaired()


def test_a_pickled_dict_is_taken_out(run):
    outcome = run("""
        np.save("weights.npy", {"w": np.ones(2)})
        weights = np.load("weights.npy", allow_pickle=True)
        assert jax.jit(lambda weights: weights["w"].sum())(weights) == 2
    """)
    assert "pickled dict" in outcome.diagnosis.message
    assert "allow_pickle=True).item()" in outcome.repaired()


def test_uneven_rows_get_advice_only(run):
    outcome = run("jax.device_put(np.array([[1, 2], [3]], dtype=object))")
    assert "rows of different lengths (1 and 2)" in outcome.diagnosis.message
    assert outcome.fix.diff is None


def test_an_object_array_that_never_reaches_jax_is_not_blamed(run):
    outcome = run("""
        names = np.array(["a", "b"], dtype=object)
        jax.jit(lambda x: x * names.missing)(1.0)
    """)
    assert outcome.diagnosis is None


def test_a_buffer_that_a_method_fills_is_converted_where_it_is_used(run):
    outcome = run("""
        class Tally:
            def __init__(self):
                self.slots = np.full(2, None)
            def put(self, i, value):
                self.slots[i] = value
        tally = Tally()
        tally.put(0, 1.0)
        tally.put(1, 2.0)
        assert jnp.sum(tally.slots) == 3.0
    """)
    assert "jnp.sum(tally.slots.astype(float))" in outcome.repaired()
