"""Each function that a patch swaps is run beside the code that the patch writes for it."""

import cmath
import functools
import math
import warnings
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy

from jaxexplain._edits.names import Speller
from jaxexplain._libraries.counterparts import COUNTERPARTS, SEQUENCES, SETTINGS
from jaxexplain._libraries.substitutions import Substitution
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source

MODULES = {"numpy": np, "scipy": scipy, "math": math, "cmath": cmath, "jax": jax, "jnp": jnp}
ROUNDS = 3  # of each sort of data: they are run by what is already compiled

# An argument is code, or else the name of a maker in MAKERS. The default is a matrix.
ARGUMENTS = {
    **dict.fromkeys(("keepdims", "lower", "stable"), "True"),
    **dict.fromkeys(("endpoint", "full_matrices", "rowvar"), "False"),
    **dict.fromkeys(("axis", "axis1", "source"), "0"),
    **dict.fromkeys(("axis2", "destination", "k"), "-1"),
    **dict.fromkeys(("ddof", "offset", "decimals", "ord", "pad_width", "shift"), "1"),
    **dict.fromkeys(("n", "N", "reps", "repeats", "cval", "scale"), "2"),
    **dict.fromkeys(("M", "num", "sections"), "3"),
    **dict.fromkeys(("start", "stop", "fill_value", "val", "left", "right", "dx", "loc"), "scalar"),
    **dict.fromkeys(("constant_values", "a_min", "a_max", "min", "max"), "scalar"),
    **dict.fromkeys(("condition", "where"), "mask"),
    **dict.fromkeys(("xp", "bins"), "rising"),
    **dict.fromkeys(("fp", "v", "mean"), "vector"),
    **dict.fromkeys(("rtol", "atol"), "0.31"),
    **dict.fromkeys(("df", "mu", "weights"), "positive"),
    "axes": "(1, 0)",
    "dtype": "float",
    "shape": "(1, 3, 3)",
    "kind": "'stable'",
    "subscripts": "'...i'",
    "indices": "index",
    "ind": "[0, -1, 4]",
    "count": "count",
    "trials": "7",
    "p": "fraction",
    "q": "fraction",
    "cov": "definite",
    "coordinates": "coordinates",
}
OWN_ARGUMENTS = {
    "searchsorted": {"a": "rising"},
    "convolve correlate": {"a": "vector"},
    "polyval": {"p": "vector"},
    "quantile percentile": {"q": "0.3"},
    "meshgrid": dict.fromkeys("xyz", "vector"),
    "einsum": {"subscripts": "'ij,jk'", "b": "matrix"},
    "tensordot": {"axes": "1"},
    "put_along_axis": {"values": "scalar"},
    "squeeze": {"a": "row"},
    "det slogdet inv solve matrix_power svd qr pinv solve_triangular": {"a": "regular"},
    "cholesky eigh eigvalsh": {"a": "definite"},
    "expm": {"a": "fraction"},
}
UP_TO_SIGNS = ("eigh", "svd", "qr")


def numbers(rng, sort, shape):
    """`plain` is what no caveat is about: between 0 and 1, or small and positive."""
    found = {
        "plain": rng.uniform(0.1, 0.9, shape),
        "signed": rng.normal(0, 3, shape),
        "halves": rng.integers(-4, 5, shape) / 2,
        "odd": rng.choice([np.nan, np.inf, -np.inf, 0, 1.5, -2, 0.25, 3], shape),
        "counts": rng.integers(1, 5, shape),
        "integers": rng.integers(-4, 5, shape),
    }[sort]
    return found.astype(np.float32 if sort in FLOATS else np.int32)


FLOATS, INTEGERS = ("plain", "signed", "halves", "odd"), ("counts", "integers")
STEPS = np.arange(3, dtype=np.int32)
EYE = np.eye(3, dtype=np.int32)
MAKERS = {
    "matrix": lambda draw, rng: draw((3, 3)),
    "row": lambda draw, rng: draw((1, 3)),
    "vector": lambda draw, rng: draw((3,)),
    "scalar": lambda draw, rng: draw(()),
    "regular": lambda draw, rng: draw((3, 3)) + 20 * EYE * (STEPS + 1),
    "definite": lambda draw, rng: (m := draw((3, 3))) + m.T + 30 * EYE * (STEPS + 1),
    "rising": lambda draw, rng: (2 * STEPS - 2).astype(draw(()).dtype),
    "positive": lambda draw, rng: rng.integers(1, 5, (3, 3)).astype(draw(()).dtype),
    "fraction": lambda draw, rng: numbers(rng, "plain", (3, 3)),
    "mask": lambda draw, rng: rng.random((3, 3)) < 0.5,
    "index": lambda draw, rng: rng.permutation(3).astype(np.int32)[:, None] - 1,
    "count": lambda draw, rng: rng.integers(0, 2, (3, 3), np.int32),
    "coordinates": lambda draw, rng: 2 * numbers(rng, "plain", (2, 3)),
}


@dataclass
class Trial:
    """One way to call a function."""

    name: str
    code: str
    makers: dict[str, str]
    sorts: tuple[str, ...]

    def data(self, sort, seed):
        rng = np.random.default_rng(seed)
        return {
            variable: np.asarray(MAKERS[maker](lambda shape: numbers(rng, sort, shape), rng))
            for variable, maker in self.makers.items()
        }

    def program(self, code):
        """The call has its own line, after its first argument is made, in case it changes that."""
        first = next(iter(self.makers), None)
        if not COUNTERPARTS[self.name].is_in_place:
            return f"result = {code}"
        return f"{first} = {first}.copy()\n{code}\nresult = {first}"

    def substitution(self):
        source = Source.of_text("<trial>", self.program(self.code))
        module = Site(source, source.tree, MODULES | self.data(self.sorts[0], 0))
        return Substitution.of(next(c for c in module.walk(forms.Call) if c.text == self.code))


def trial(name, parameters, sorts, by_keyword=False, choice=0):
    short = name.rpartition(".")[2]
    own = next((own for names, own in OWN_ARGUMENTS.items() if short in names.split()), {})
    default = "scalar" if name.partition(".")[0] in ("math", "cmath") else "matrix"
    written, makers = [], {}
    for each in parameters:
        code = (ARGUMENTS | own).get(each.name, default)
        if each.choices:
            code = each.choices[choice % len(each.choices)]
            code = code if code.isdigit() else repr(code)
        elif each.name in SEQUENCES:
            makers |= {"first": default, "second": default}
            code = "[first, second]"
        elif code in MAKERS:
            assert each.name not in SETTINGS
            makers[f"{each.name}_"], code = code, f"{each.name}_"
        is_named = each.is_keyword and (by_keyword or not each.is_positional)
        written.append(f"{each.name}={code}" if is_named else code)
    if short == "einsum":
        written[0] = repr(",".join(["ij", "jk", "kl"][: len(written) - 1]))
    return Trial(name, f"{name}({', '.join(written)})", makers, sorts)


def trials(name):
    """With the defaults, on floats and on integers. Then with every option, and every choice."""
    parameters = COUNTERPARTS[name].parameters
    required = [each for each in parameters if each.is_required]
    yield trial(name, required, FLOATS)
    yield trial(name, required, INTEGERS, by_keyword=True)
    # Some options exclude each other, or go with the first choice only.
    rivals = ("min", "max", "stable", "constant_values")
    most = [each for each in parameters if each.name not in rivals]
    for choice in range(max(most != required, *(len(each.choices) for each in parameters))):
        yield trial(name, most, FLOATS, choice=choice)
    if others := [each for each in parameters if each.name in rivals]:
        yield trial(name, required + others, FLOATS)


@functools.cache
def quickly():
    """Compiling takes most of the time. Not every release of XLA has the second option."""
    options = {"xla_backend_optimization_level": 0, "xla_cpu_use_fusion_emitters": False}
    try:
        jax.jit(abs).lower(1).compile(options)
    except jax.errors.JaxRuntimeError:
        options.popitem()
    return options


def execute(program, data):
    names = MODULES | data
    exec(program, names)
    return names["result"]


def as_the_original_takes(name, data):
    return {key: value.item() for key, value in data.items()} if "math." in name else data


def leaves(result):
    return [*map(np.asarray, result if isinstance(result, tuple | list) else [result])]


def difference(name, expected, found, has_infinity):
    if isinstance(expected, Exception):
        is_loud = any(not np.isfinite(each).all() for each in leaves(found))
        return None if is_loud else f"{expected!r}, and JAX gives {found}"
    short = name.rpartition(".")[2]
    for old, new in zip(leaves(expected), leaves(found), strict=True):
        if (old.shape, old.dtype.kind) != (new.shape, new.dtype.kind):
            return f"{old.dtype}{old.shape}, and JAX gives {new.dtype}{new.shape}"
        old, new = (abs(old), abs(new)) if short in UP_TO_SIGNS else (old, new)
        with np.errstate(over="ignore"):
            old = old.astype(new.dtype) if old.dtype.kind in "fc" else old
        if has_infinity:  # whether it ends as NaN or as infinity depends on the order of the steps
            old, new = (np.where(np.isfinite(each), each, np.nan) for each in (old, new))
        if short != "empty" and not np.allclose(new, old, 2e-4, 2e-5, equal_nan=True):
            return f"{old}, and JAX gives {new}"
    return None


def is_warned_of(sort, caveat):
    """The trials keep every setting within its bounds, so a caveat about one excuses nothing."""
    if caveat is None or any(each in caveat for each in ("`scale`", "`q`", "equal items")):
        return False
    if "floats" in caveat:
        return sort != "plain" if "finite" in caveat else sort in INTEGERS
    return sort == "integers" if "integer" in caveat else sort not in ("plain", "counts")


def compared(name):
    """The differences that no check warns of."""
    ways = [*trials(name)]
    substitutions = [each.substitution() for each in ways]
    assert None not in substitutions, [each.code for each in ways]
    patched = [Speller(each.call).spell(each.edit().text) for each in substitutions]

    def run_all(given):
        return [execute(w.program(c), d) for w, c, d in zip(ways, patched, given, strict=True)]

    compiled = jax.jit(run_all).lower([w.data(w.sorts[0], 0) for w in ways]).compile(quickly())
    for seed in range(ROUNDS * len(FLOATS)):
        sorts = [way.sorts[seed % len(way.sorts)] for way in ways]
        given = [way.data(sort, seed) for way, sort in zip(ways, sorts, strict=True)]
        results = zip(ways, substitutions, sorts, given, compiled(given), strict=True)
        for way, substitution, sort, data, found in results:
            if is_warned_of(sort, substitution.counterpart.caveat):
                continue
            try:
                expected = execute(way.program(way.code), as_the_original_takes(name, data))
            except (ValueError, ArithmeticError) as error:
                expected = error
                assert sort != "plain" or "acosh" in name, f"{way.code}: {error}"
            has_infinity = any(np.isinf(each).any() for each in data.values())
            if differs := difference(name, expected, found, has_infinity):
                yield " ".join(f"{way.code} of {[*data.values()]} is {differs}".split())


@pytest.mark.parametrize("name", COUNTERPARTS)
def test_the_patch_gives_what_the_original_does(name):
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        assert next(compared(name), None) is None
