"""Seeded calls on random arguments: the replay gives their type, and refuses those that raise."""

import functools
import importlib
import random

import numpy as np
import pytest
from truth import outcome_of

from jaxexplain._values.arrays import ArrayType

START = """\
import jax, jax.numpy as jnp, numpy as np
import jax.image, jax.ops, jax.scipy.linalg, jax.scipy.signal, jax.scipy.stats
def program():
    result = {}
    1 / 0
jax.eval_shape(program)
"""


def an_array(dice, dtypes=("float32", "float32", "int32")):
    shape = tuple(dice.choice([1, 2, 3, 3]) for _ in range(dice.choice([0, 1, 1, 2, 2, 3])))
    return ArrayType(shape, np.dtype(dice.choice(dtypes)))


DRAWS = {
    "a": an_array,
    "f": functools.partial(an_array, dtypes=["float32"]),
    "i": functools.partial(an_array, dtypes=["int32"]),
    "m": lambda dice: ArrayType((dice.choice([2, 3]), dice.choice([2, 3, 3])), np.dtype("float32")),
    "k": lambda dice: ArrayType(dice.choice([(2,), (2,), (2,), (3,)]), np.dtype("uint32")),
    "w": lambda dice: ArrayType(
        (2, 3, dice.choice([2, 5]), dice.choice([3, 3, 4])), np.dtype("float32")
    ),
    "t": lambda dice: dice.choice([(1, 1), (2, 1)]),
    "p": lambda dice: dice.choice(["SAME", "VALID"]),
    "o": lambda dice: dice.choice(["full", "same", "valid"]),
    "z": lambda dice: dice.choice(["nearest", "linear"]),
    "x": lambda dice: dice.choice([-2, -1, 0, 1, 2]),
    "n": lambda dice: dice.choice([1, 2, 3]),
    "s": lambda dice: an_array(dice).shape,
    "r": lambda dice: dice.choice([(-1,), (3, -1), (2, 3), (-1, 1, 3), (9,)]),
    "l": lambda dice: [first := an_array(dice), dice.choice([first, first, an_array(dice)])],
    "e": lambda dice: dice.choice(["ij,jk->ik", "i,i", "...i,i->...", "bi,bj->bij", "ij,j"]),
}
# The functions of a module, and a letter for each argument.
CALLS = {
    "jax.numpy": {
        "a": "sin abs isnan sum mean argmax any ravel transpose squeeze zeros_like array cumsum "
        "atleast_1d atleast_2d diag trace tril diff sort argsort round diagonal flipud fliplr rot90 "
        "unstack fabs nanvar trapezoid",
        "m": "gradient cov corrcoef",
        "ff": "polyval digitize convolve correlate allclose heaviside",
        "aa": "add subtract multiply divide maximum less matmul dot vdot outer append power inner "
        "kron cross tensordot broadcast_arrays",
        "aan": "tensordot",
        "ii": "bitwise_and floor_divide",
        "aaa": "where clip",
        "ax": "sum max mean std argmin expand_dims squeeze cumsum flip sort diag rot90",
        "axx": "swapaxes moveaxis",
        "ar": "reshape",
        "as": "broadcast_to tile",
        "an": "split array_split pad repeat",
        "anx": "split repeat roll",
        "aix": "take take_along_axis",
        "l": "stack concatenate vstack hstack dstack column_stack array",
        "lx": "stack concatenate",
        "s": "zeros ones",
        "sa": "full",
        "n": "arange eye hanning",
        "eff": "einsum",
    },
    "jax.numpy.linalg": {
        "m": "inv det slogdet eigh svd qr norm cholesky pinv eigvals",
        "mf": "solve",
    },
    "jax.numpy.fft": {
        "f": "fft fft2 fftn rfft rfft2 rfftn irfft irfft2 irfftn",
        "fnx": "fft rfft irfft",
        "n": "rfftfreq",
    },
    "jax.nn": {
        "f": "relu gelu softmax logsumexp",
        "fx": "log_softmax",
        "in": "one_hot",
        "www": "dot_product_attention",
    },
    "jax.lax": {
        "an": "top_k",
        "fx": "cumsum cummax",
        "fff": "clamp",
        "anx": "dynamic_index_in_dim index_in_dim",
        "ffnx": "dynamic_update_slice_in_dim",
        "wwtp": "conv conv_general_dilated",
    },
    "jax.image": {"fsz": "resize"},
    "jax.scipy.linalg": {"mf": "block_diag"},
    "jax.scipy.signal": {"mmo": "convolve2d correlate"},
    "jax.ops": {"fin": "segment_sum"},
    "jax.scipy.stats.norm": {"fff": "logpdf"},
    "jax.random": {
        "k": "split normal",
        "kn": "split fold_in permutation",
        "ks": "normal uniform rademacher",
        "kf": "categorical bernoulli permutation dirichlet",
        "kff": "beta",
        "kfm": "multivariate_normal",
        "kns": "choice",
    },
}


def spelt(value, module="jnp"):
    if type(value) is ArrayType:
        return f"{module}.ones({value.shape}, '{value.dtype}')"
    if type(value) is slice:
        return f"slice({value.start}, {value.stop}, {value.step})"
    if type(value) in (list, tuple):
        items = "".join(f"{spelt(item, module)}, " for item in value)
        return f"[{items}]" if type(value) is list else f"({items})"
    return "..." if value is ... else repr(value)


@pytest.fixture
def check(tmp_path):
    """Whether the call was answered: with its type, or with a refusal."""

    def check(call, is_exact=True):
        (tmp_path / "main.py").write_text(START.format(call))
        outcome = outcome_of(tmp_path / "main.py")
        assert outcome.wrong == [], call
        assert {*outcome.refused} <= {outcome.raised, 5}, call
        is_answered = 4 in outcome.refused if outcome.raised == 4 else outcome.known == 1
        assert is_answered or not is_exact, call
        return is_answered

    return check


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("module", CALLS)
def test_a_function_of_jaxs(module, check):
    importlib.import_module(module.removesuffix(".norm"))
    dice = random.Random(module)
    calls = [
        f"{module}.{name}({', '.join(spelt(DRAWS[letter](dice)) for letter in letters)})"
        for letters, names in CALLS[module].items()
        for name in names.split() * (1 if len(CALLS[module]) > 9 else 2)
    ]
    answered = [check(call, is_exact=False) for call in calls]
    assert sum(answered) >= 0.9 * len(answered)


@pytest.mark.parametrize("operator", ["+", "-", "*", "/", "//", "**", "@", "<", "==", "&"])
def test_an_operator(operator, check):
    dice = random.Random(operator)
    dtypes = ("float32", "int32", "bool", "uint8", "float16")
    for _ in range(20):
        number = dice.choice([2, -1, 0.5, True])
        left, right = an_array(dice, dtypes), dice.choice([an_array(dice, dtypes)] * 3 + [number])
        check(f"{spelt(left)} {operator} {spelt(right)}")
        check(f"{spelt(left, 'np')} {operator} {spelt(right, 'np')}", is_exact=False)


def an_index(dice):
    parts = [0, -1, None, ..., slice(None), slice(1, None), slice(None, -1), slice(None, None, 2)]
    parts += [ArrayType((2,), np.dtype("int32")), ArrayType((3, 1), np.dtype("int32"))]
    return tuple(dice.sample(parts, dice.choice([1, 2, 3])))


def test_indexing(check):
    dice = random.Random(0)
    for _ in range(60):
        array, index, value = (
            spelt(each) for each in (an_array(dice), an_index(dice), an_array(dice, ["int32"]))
        )
        check(f"{array}[{index}]")
        check(f"{array}.at[{index}].set({value})")


@pytest.mark.filterwarnings("ignore")
def test_a_function_of_numpys(check):
    dice = random.Random(0)
    for letters, names in CALLS["jax.numpy"].items():
        for name in (name for name in names.split() if hasattr(np, name)):
            given = ", ".join(spelt(DRAWS[letter](dice), "np") for letter in letters)
            check(f"np.{name}({given})", is_exact=False)
