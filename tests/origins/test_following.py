"""The origin graph: each program makes a value on the marked line, and fails on it far away."""

import re

import pytest

from jaxexplain import _budget
from jaxexplain._replay import machine

FAIL = "\njnp.ones((2, 3)) @ bad\n"
MADE = "jnp.ones(4)"

WAYS = {
    "dict key": f"d = {{'a': 1, 'w': {MADE}}}\nbad = d['w']",
    "store": f"d = {{}}\ndef load(into):\n    into['w'] = {MADE}\nload(d)\nbad = d['w']",
    "append": f"rows = []\nfor _ in range(100):\n    rows.append({MADE})\nbad = rows[-1]",
    "unpacking": f"def make():\n    return 1, ({MADE}, 2)\n_, (bad, *rest) = make()",
    "NamedTuple": "from typing import NamedTuple\nclass P(NamedTuple):\n    a: int\n    w: object\n"
    f"p = P(1, {MADE})\nbad = p._replace(a=2).w",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass P:\n"
    f"    w: object = dataclasses.field(default_factory=lambda: {MADE})\nbad = P().w",
    "property": f"class B:\n    def __init__(self):\n        self._w = {MADE}\n"
    "class C(B):\n    def __init__(self):\n        super().__init__()\n"
    "    @property\n    def w(self):\n        return self._w\nbad = C().w",
    "closure": f"def outer():\n    w = {MADE}\n    return lambda: w\nbad = outer()()",
    "partial": f"from functools import partial\nget = partial(lambda a, w: w, w={MADE})\nbad = get(1)",
    "default": f"def get(w={MADE}):\n    return w\nbad = get()",
    "generator": f"def stream():\n    while True:\n        yield 0, {MADE}\n_, bad = next(stream())",
    "loop variable": f"for i, bad in enumerate([jnp.ones(3), {MADE}]):\n    pass",
    "global": f"w = None\ndef load():\n    global w\n    w = {MADE}\nload()\nbad = w",
    "branch": f"if float(jnp.ones(())) > 0:\n    w = {MADE}\nelse:\n    raise SystemExit\nbad = w",
    "jit": f"w = {MADE}\nbad = jax.jit(lambda tree: tree)({{'w': w}})['w']",
    "scan": f"w = {MADE}\nbad, _ = jax.lax.scan(lambda c, _: (c, None), w, None, 2)",
    "recursion": f"def down(n, w):\n    return down(n - 1, w) if n else w\nbad = down(2, {MADE})",
}


def line_of(outcome, text):
    return next(
        n for n, line in enumerate(outcome.path.read_text().splitlines(), 1) if text in line
    )


@pytest.mark.parametrize("way", WAYS)
def test_a_value_is_followed_to_where_it_was_made(way, run):
    outcome = run(WAYS[way] + FAIL)
    (culprit,) = [each for each in outcome.diagnosis.culprits if each.path == "bad"]
    assert culprit.description.endswith(f"from `{MADE}` (main.py:{line_of(outcome, MADE)})")


def places_in(outcome):
    return set(re.findall(r"\w+\.py:\d+", outcome.report))


def test_a_size_is_followed_through_layers_to_a_config_in_another_file(run_files):
    outcome = run_files(
        """
        import equinox as eqx
        from config import Config
        cfg, key = Config(), jax.random.key(0)
        first = eqx.nn.Linear(3, cfg.hidden, key=key)
        second = eqx.nn.Linear(cfg.width, 1, key=key)
        jax.jit(jax.vmap(lambda x: second(jnp.tanh(first(x)))))(jnp.ones((5, 3)))
        """,
        config="""
        import dataclasses
        @dataclasses.dataclass
        class Config:
            hidden: int = 8
            width: int = 16
        """,
    )
    assert {"config.py:8", "config.py:9"} <= places_in(outcome)


def test_the_round_of_a_loop_that_failed_is_the_one_that_is_followed(run):
    outcome = run("""
        def layer(x, w):
            return x @ w
        weights = [
            jnp.ones((3, 4)),
            jnp.ones((4, 5)),
            jnp.ones((7, 2)),
        ]
        x = jnp.ones(3)
        for w in weights:
            x = layer(x, w)
    """)
    assert outcome.diagnosis.culprits[1].description.endswith("`jnp.ones((7, 2))` (main.py:10)")


def test_a_step_that_the_live_value_contradicts_is_dropped(run):
    outcome = run("""
        import operator
        state = {"w": jnp.ones(3)}
        def grow():
            return jnp.ones(4)
        operator.setitem(state, "w", grow())
        jnp.ones((2, 3)) @ state["w"]
    """)
    assert "main.py:6" not in places_in(outcome)
    assert "main.py:8" in places_in(outcome)


def test_a_tracer_is_followed_by_its_history_through_code_that_is_not_modelled(run):
    outcome = run("""
        import operator
        def collapse(x):
            return jnp.sum(x, axis=0)
        @jax.jit
        def step(x):
            total = operator.call(collapse, x)
            return x.T @ total
        step(jnp.ones((2, 3)))
    """)
    assert "main.py:7" in places_in(outcome)


def test_where_nothing_is_known_the_trail_ends(run):
    outcome = run("""
        import io
        def load():
            return np.loadtxt(io.StringIO("1 2 3 4"))
        data = load()
        jnp.ones((2, 3)) @ data
    """)
    assert "np.loadtxt" in outcome.report


@pytest.mark.parametrize(
    "program",
    [
        "ring = {}\nring['self'] = ring\nring['w'] = jnp.ones(4)\nbad = ring['self']['self']['w']",
        "def forever(n):\n    return forever(n + 1) if n < 300 else jnp.ones(4)\nbad = forever(0)",
        "n = 0\nwhile n < 10**5:\n    n += 1\nbad = jnp.ones(4)",
        "bad = eval('jnp.ones(4)')",
        "exec('def make():\\n    return jnp.ones(4)')\nbad = make()",
        "big = 2 ** 10 ** 3\nrows = [0] * 10**6\nbad = np.ones(4)",
    ],
)
def test_cycles_recursion_and_missing_source_give_a_report_all_the_same(program, run):
    assert run(program + FAIL).cause == "shape-mismatch"


def test_a_module_that_has_changed_on_disk_gives_a_shorter_trail(run_files):
    outcome = run_files(
        """
        import pathlib, layers
        bad = layers.make()
        pathlib.Path("layers.py").write_text("def make():\\n    return (")
        jnp.ones((2, 3)) @ bad
        """,
        layers="def make():\n    return jnp.ones(4)",
    )
    assert outcome.cause == "shape-mismatch"
    assert not any("layers.py" in place for place in places_in(outcome))


@pytest.mark.parametrize(("module", "limit"), [(machine, "MAX_STEPS"), (_budget, "FOR_REPLAYS")])
def test_with_no_budget_left_the_cause_and_the_culprits_are_still_given(
    module, limit, run, monkeypatch
):
    monkeypatch.setattr(module, limit, 0)
    outcome = run(
        "def mix(a, b):\n    return a @ b\n"
        + "w = jnp.ones(4)\n" * 100
        + "mix(jnp.ones((2, 3)), w)"
    )
    assert (outcome.cause, outcome.paths) == ("shape-mismatch", ["a", "b"])
