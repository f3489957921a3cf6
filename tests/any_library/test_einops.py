import pytest

START = "import einops\nheads = 3\ntokens = jnp.ones((2, 5, 16))\n"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("'b n (h d) -> b h n d', h=heads", "Its 16 is the pattern's `(h d)`, which has to be a"),
        ("'... (h d) -> ... h d', h=heads, d=8", "has to be 24, with h = 3 and d = 8"),
        ("'b n d -> b d n', n=heads", "set `heads` to 5"),
        ("'b 1 d -> b d'", "Its 5 is the pattern's `1`"),
        ("'b h w c -> b (h w c)'", "`b h w c` stands for 4 axes"),
        ("'... b h w c -> ... b (h w c)'", "stands for at least 4 axes"),
    ],
)
def test_the_pattern_is_held_against_the_shape(arguments, said, run, failing):
    outcome = failing(run(f"{START}einops.rearrange(tokens, {arguments})"))
    assert outcome.cause == "shape-mismatch" and said in " ".join(outcome.report.split())


def test_a_pattern_that_fits_no_shape_is_not_blamed_on_this_one(run):
    assert run(f"{START}einops.rearrange(tokens, 'b n (h d) -> b h n d')").cause != "shape-mismatch"
