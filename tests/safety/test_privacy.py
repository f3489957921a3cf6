"""Reports get pasted in public."""

import json

import pytest

SECRETS = {
    "arguments": """
        def load(url, token):
            return np.frombuffer(bytes(160), "f4").reshape(8, 5)
        x = jnp.asarray(load("db://me:hunter2@db/x", token="hunter2"))
        y = x @ jnp.ones((4, 3))
    """,
    "an f-string, bytes, and strings over several lines": """
        def load(*where):
            return np.ones((8, 5))
        user = "me"
        x = jnp.asarray(load(f"{user}:hunter2", b'hunter2', "db://hunter2"
                             "@hunter2"))
        y = x @ jnp.ones((4, 3))
    """,
    "a marked line, and its comment": """
        def project(x, w):
            return x @ w
        def fit(w, x, url):
            return lambda: project(x, w)
        x, w = jnp.ones((8, 3)), jnp.ones((3, 2))
        later = fit(x, w, "db://hunter2")  # it was hunter2
        later()
    """,
    "the leaf itself": """
        settings = {"w": jnp.ones(2), "token": str("hunter2")}
        jax.jit(lambda settings: settings["w"])(settings)
    """,
    "a value of a dict": """
        def load(**options):
            return np.ones((8, 5))
        x = jnp.asarray(load(headers={"Authorization": "hunter2"}))
        y = x @ jnp.ones((4, 3))
    """,
}


def all_of(outcome):
    found = outcome.diagnosis.to_dict()
    for fix in found["fixes"]:
        fix.pop("diff")
    shown = [outcome.report, outcome.diagnosis._repr_html_()]
    lines = [line for text in shown for line in text.splitlines()]
    patched = {
        line[1:].strip()
        for fix in outcome.diagnosis.fixes
        for line in (fix.diff or "").splitlines()
    }
    is_patch = lambda line: line.strip()[:1] in "+-" and line.strip()[1:].strip() in patched  # noqa: E731
    text = [line for line in outcome.report.splitlines() if not is_patch(line)]
    return "\n".join([json.dumps(found), *(text if patched else lines)])


@pytest.mark.parametrize("kind", SECRETS)
def test_a_string_from_outside_the_traceback_is_elided(kind, run):
    shown = all_of(run(SECRETS[kind]))
    assert "hunter" not in shown, [line for line in shown.splitlines() if "hunter" in line]
    assert "..." in shown


def test_keys_and_patterns_are_shown(run):
    outcome = run("""
        batch = {"image": jnp.ones((8, 5))}
        x = jnp.einsum("ij->ji", batch["image"])
        y = x @ jnp.ones((4, 3))
    """)
    assert 'jnp.einsum("ij->ji", batch["image"])' in outcome.report


def test_a_line_of_the_traceback_is_shown_as_it_is(run):
    assert 'jax.jit(abs)("text")' in run('jax.jit(abs)("text")').report


@pytest.mark.parametrize("axis", ["row['ssn']", "row['ssn'] + 1", "(row['ssn'], 1)"])
def test_an_integer_from_data_is_not_printed(axis, run):
    outcome = run(f"""
        import json
        row = json.loads(bytes.fromhex("7b2273736e223a203837363534333231397d"))
        def score(row):
            ssn = {axis}
            return jnp.mean(jnp.ones((3, 4)), ssn)
        score(row)
    """)
    assert "8765432" not in all_of(outcome).replace(",", "")
