"""Seeded programs: each number that a side names is changed, and the size in dispute follows."""

import random
import re
import sys

import pytest

import jaxexplain

SETTINGS = ("rows", "width", "hidden", "parts", "extra")
CONFIGS = [
    "import dataclasses\n@dataclasses.dataclass\nclass Config:\n{fields}\ncfg = Config()",
    "import types\ncfg = types.SimpleNamespace(\n{keywords}\n)",
    "import ml_collections\ncfg = ml_collections.ConfigDict(dict(\n{keywords}\n))",
]
STEPS = [
    "x = jnp.tanh(x) * 2",
    "x = x.T",
    "x = x @ jnp.ones((x.shape[1], cfg.hidden))",
    "x = jnp.concatenate([x, jnp.ones((len(x), cfg.extra))], axis=1)",
    "x = jnp.tile(x, (1, cfg.parts))",
    "x = jax.vmap(lambda row: jnp.zeros(cfg.hidden) + row.sum())(x)",
    "x = jax.jit(lambda tree: tree['x'] - tree['x'].mean(0))({'x': x})",
    "x = jax.lax.scan(lambda c, _: (c, x[0]), 0, None, cfg.parts)[1]",
    "x = nnx.Linear(x.shape[1], cfg.hidden, rngs=nnx.Rngs(0))(x)",
    "x = jnp.stack([x[:, 0]] * cfg.extra, axis=1)",
]


def program_for(dice):
    sizes = dict(zip(SETTINGS, dice.sample([2, 3, 5, 7, 11], 5), strict=True))
    config = dice.choice(CONFIGS).format(
        fields="\n".join(f"    {name}: int = {size}" for name, size in sizes.items()),
        keywords="\n".join(f"    {name}={size}," for name, size in sizes.items()),
    )
    steps = [dice.choice(STEPS) for _ in range(dice.randint(1, 4))]
    start = ["from flax import nnx", config, "x = jnp.ones((cfg.rows, cfg.width))"]
    return "\n".join([*start, *steps, "x @ np.ones(10_007)", ""])


@pytest.mark.parametrize("seed", range(16))
def test_a_number_is_on_the_side_just_if_it_changes_the_size(seed, run, monkeypatch):
    outcome = run(program_for(random.Random(seed)))
    size, lines = sys.modules["main"].x.shape[1], outcome.path.read_text().splitlines()
    named = {step["line"] for step in jaxexplain.diagnose(outcome.error).to_dict()["trail"]}
    monkeypatch.setenv("JAXEXPLAIN", "0")
    deciding, settings = set(), set()
    for number, line in enumerate(lines, 1):
        if written := re.fullmatch(r"(    \w+(?:: int = |=))\d+(,?)", line):
            changed = [*lines[: number - 1], f"{written[1]}13{written[2]}", *lines[number:]]
            run("\n".join(changed).encode())
            settings.add(number)
            deciding |= {number} if sys.modules["main"].x.shape[1] != size else set()
    assert named & settings and named & settings <= deciding
    assert named & settings == deciding or len(deciding) > 2  # a long side is cut
