"""Slips that lie far from the crash are named for what they are, and mended where they were made."""

import pytest
from inline_snapshot import snapshot

LAYERS = """
class Linear:
    def __init__(self, fan_in, fan_out):
        self.w = jnp.ones((fan_in, fan_out))
        self.b = jnp.zeros(fan_out)

    def __call__(self, x):
        return x @ self.w + self.b
"""
MODEL = """
from layers import Linear

class Model:
    def __init__(self, features, hidden, out):
        self.first = Linear(features, hidden)
        self.second = Linear(out, hidden)

    def __call__(self, x):
        return self.second(jnp.tanh(self.first(x)))
"""
MAIN = """
from model import Model
model = Model(4, 32, 1)
jax.jit(lambda x: model(x))(jnp.ones((8, 4)))
"""


@pytest.fixture
def swapped_sizes(run_files):
    return run_files(MAIN, layers=LAYERS, model=MODEL)


def test_the_report_marks_the_failure_and_the_mistake(swapped_sizes):
    assert swapped_sizes.report == snapshot("""\
jaxexplain [shape-mismatch]: `x` has shape (8, 32) and `self.w` has shape (1,
  32). A matrix product needs the inner sizes to agree, and they are 32 and 1.
  --> layers.py:11
   |
11 |         return x @ self.w + self.b
   |                ^^^^^^^^^^
   self.w is passed in as `self.second.w` (model.py:13)

the 32 is the last axis of `x`
 --> main.py:6
6 | model = Model(4, 32, 1)
  |                  ^^

the 1 is the first axis of `self.w`
 --> main.py:6
6 | model = Model(4, 32, 1)
  |                      ^

  --> model.py:10
   |
10 |         self.second = Linear(out, hidden)
   |                       ^^^^^^^^^^^^^^^^^^^
   = `out` and `hidden` are given in the wrong order: `out` becomes `fan_in`,
     and `hidden` becomes `fan_out`

fix: swap the two arguments. (check it)
  -         self.second = Linear(out, hidden)
  +         self.second = Linear(hidden, out)
  check that this is what you meant: it was tried on shapes and types only.
more: jaxexplain show shape-mismatch\
""")


def test_the_json_has_the_origin_and_the_trail(swapped_sizes):
    found = swapped_sizes.diagnosis.to_dict()
    assert found["location"] == {"file": "layers.py", "line": 11}
    assert found["origin"] == {"file": "model.py", "line": 10}
    assert found["trail"][0] == {
        "file": "main.py",
        "line": 6,
        "description": "the 32 is the last axis of `x`",
        "changed": None,
    }


def test_colour_and_html_mark_both_lines(swapped_sizes):
    diagnosis = swapped_sizes.diagnosis
    coloured, page = diagnosis.__rich__(), diagnosis._repr_html_()
    assert coloured.plain.splitlines() == [
        line + " " * (len(shown) - len(line))
        for line, shown in zip(
            str(diagnosis).splitlines(), coloured.plain.splitlines(), strict=True
        )
    ]
    marked = [coloured.plain[s.start : s.end] for s in coloured.spans if "magenta" in str(s.style)]
    assert "Linear(out, hidden)" in marked
    assert "model.py, line 10" in page and "wrong order" in page


# A program, the words for its slip, and the line as it is after the patch.
SLIPS = {
    "arguments, two calls back": (
        """
        def project(x, w):
            return x @ w
        def predict(x, w):
            return project(x, w)
        x, w = jnp.ones((8, 3)), jnp.ones((3, 2))
        y = predict(w, x)
        """,
        "given in the wrong order",
        "y = predict(x, w)",
    ),
    "returned items": (
        """
        def step(w, count, x):
            w = w - (x @ w).mean()
            count = count + 1
            return count, w
        w, count = jnp.ones(3), jnp.zeros(())
        for _ in range(3):
            w, count = step(w, count, jnp.ones((8, 3)))
        """,
        "listed in the wrong order",
        "    return w, count",
    ),
    "unpacked names": (
        """
        def load():
            inputs, labels = jnp.ones((8, 3)), jnp.ones(8)
            return inputs, labels
        def loss(w, inputs, labels):
            return (inputs @ w - labels).sum()
        labels, inputs = load()
        loss(jnp.ones(3), inputs, labels)
        """,
        "unpacked in the wrong order",
        "inputs, labels = load()",
    ),
    "a pair that was not unpacked": (
        """
        def forward(x):
            logits, hidden = x @ jnp.ones((3, 2)), x
            return logits, hidden
        def score(logits):
            return jax.nn.softmax(logits)
        logits = forward(jnp.ones((8, 3)))
        score(logits)
        """,
        "not unpacked",
        "logits, _ = forward(jnp.ones((8, 3)))",
    ),
    "a missing return": (
        """
        def scale(g):
            0.1 * g
        params = jax.tree.map(scale, {"w": jnp.ones(3)})
        jax.jit(lambda params: jnp.dot(jnp.ones(3), params["w"]))(params)
        """,
        "return",
        "    return 0.1 * g",
    ),
    "a dropped key": (
        """
        def embed(image):
            return jnp.tanh(image)
        def loss(batch):
            return embed(batch).sum() * batch["weight"]
        jax.jit(loss)({"image": jnp.ones(3), "weight": 1.0})
        """,
        "the whole of `batch`",
        '    return embed(batch["image"]).sum() * batch["weight"]',
    ),
    "a wrong variable": (
        """
        def init(key, features, width):
            return jax.random.normal(key, (features, width))
        def build(key, features, width):
            return init(key, key, width)
        build(jax.random.key(0), 3, 5)
        """,
        "where `features` is at hand",
        "    return init(key, features, width)",
    ),
    "a missing vmap": (
        """
        from jax import vmap
        def energy(point):
            return point @ jnp.eye(3) @ point
        points = jnp.ones((8, 3))
        energies = energy(points)
        """,
        "takes one `point`",
        "energies = vmap(energy)(points)",
    ),
}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_slip_is_named_and_patched_where_it_was_made(kind, run):
    program, words, mended = SLIPS[kind]
    outcome = run(program)
    assert words in " ".join(outcome.report.split())
    assert mended in outcome.repaired().splitlines()


@pytest.mark.parametrize(
    "program",
    [
        "jnp.ones((2, 5)) @ jnp.ones((3, 4))",
        "def helper(x): return x\nn = 10\nx = jnp.arange(n)\nx.reshape(3, 4)",
        "rows, columns = 4, 5\nw = jnp.ones((rows, 2))\njnp.ones((3, columns)) @ w",
    ],
)
def test_that_another_number_would_fit_or_a_name_is_unused_marks_nothing(program, run):
    outcome = run(program)
    assert outcome.origin is None and not any(fix.diff for fix in outcome.diagnosis.fixes)
    assert "likely" not in outcome.report and "helper" not in outcome.report


def test_a_search_that_did_not_finish_marks_nothing(run, monkeypatch):
    monkeypatch.setattr("jaxexplain._repair.slips.search.MAX_TRIALS", 0)
    outcome = run(SLIPS["arguments, two calls back"][0])
    assert outcome.origin is None and not any(fix.diff for fix in outcome.diagnosis.fixes)


def test_a_repair_that_only_moves_the_failure_is_not_offered(run):
    outcome = run("""
        def project(x, w):
            return x @ w
        y = project(jnp.ones((3, 2)), jnp.ones((8, 3)))
        y + jnp.ones((5, 7))
    """)
    assert "project(jnp.ones((8, 3)), jnp.ones((3, 2)))" not in outcome.report


def test_the_users_text_stays_text_in_a_trail(run):
    outcome = run("""
        def pick(table):
            rows = table["<b>rows</b>"].sum(0)
            return jnp.ones((2, 3)) @ (2 * rows)
        pick({"<b>rows</b>": jnp.ones((5, 4))})
    """)
    assert "<b>rows</b>" in outcome.report
    assert "<b>rows" not in outcome.diagnosis._repr_html_()
