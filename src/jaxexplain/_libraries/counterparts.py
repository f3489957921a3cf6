"""The functions of NumPy, SciPy, `math` and `cmath` that have been compared with one of JAX's.

The tests run each entry, with each of its parameters, against the original. Where the original
raises on a number that is out of its domain, NaN or infinity counts as the same answer.
"""

from __future__ import annotations

import importlib
from dataclasses import dataclass, field
from typing import Any

from jaxexplain._guard import UNKNOWN, attempt

SETTINGS = frozenset(
    "axis axes axis1 axis2 source destination keepdims dtype ddof k n N M num endpoint shape reps "  # noqa: SIM905
    "repeats sections pad_width decimals mode side ord order kind stable indexing offset norm "
    "subscripts lower full_matrices rowvar cval".split()
)
"""Parameters that JAX needs to see. All others take arrays, which may be traced."""

SEQUENCES = frozenset({"arrays", "tup"})


@dataclass(frozen=True)
class Parameter:
    name: str
    is_positional: bool
    is_keyword: bool
    is_required: bool
    choices: tuple[str, ...]  # the values that were compared, if it names a method


@dataclass(frozen=True)
class Counterpart:
    twin: str
    signature: str  # the parameters that mean the same: `a / [axis] * [mode=full|same]`
    caveat: str | None = None  # completes "check ...", where the two differ by more than width
    keywords: dict[str, str] = field(default_factory=dict)  # those that the twin calls otherwise
    cast: str | None = None  # the type that the original makes of its first argument
    added: str | None = None  # an argument that the twin needs
    suffix: str = ""  # what its result needs
    is_in_place: bool = False  # the original changes its first argument

    @property
    def parameters(self) -> list[Parameter]:
        words, found = self.signature.split(), []
        for at, word in enumerate(words):
            name, _, choices = word.strip("[]").partition("=")
            if name not in ("/", "*"):
                kinds = ("*" not in words[:at], "/" not in words[at:], "[" not in word)
                found.append(Parameter(name, *kinds, tuple(filter(None, choices.split("|")))))
        return found

    @property
    def is_plain(self) -> bool:
        """Whether its name alone can stand for the original."""
        return not (self.cast or self.added or self.suffix)


_NAMESAKES = {"numpy": "jax.numpy", "math": "jax.numpy", "cmath": "jax.numpy", "scipy": "jax.scipy"}
COUNTERPARTS: dict[str, Counterpart] = {}


def _add(module: str, names: str, signature: str, caveat: str | None = None, **how: Any) -> None:
    """Each of `names` is `name`, or `name:twin`. A twin with no dot is in the like module."""
    package, dot, rest = module.partition(".")
    for name, _, twin in (each.partition(":") for each in names.split()):
        twin = twin if "." in twin else f"{_NAMESAKES[package]}{dot}{rest}.{twin or name}"
        COUNTERPARTS[f"{module}.{name}"] = Counterpart(twin, signature, caveat, **how)


_SCALE = "that any `scale` is positive: JAX may give a number where it is not"
_IN_RANGE = "that every index is in range: JAX does not raise if one is not"
_POWER = "that no integer has a negative integer for its exponent"
_DIVIDES = "that no integer is divided by zero: JAX answers otherwise"
_FLOATS = "that floats will do: JAX may give them for integers too"
_SLIDES = "that the values are finite floats: JAX spreads a NaN further, and gives no integers"
_SYMMETRIC = "that the matrix is symmetric: JAX reads both of its triangles"
_SIGNS = "that nothing depends on the signs of the vectors, which may differ"
_DOMAIN = "that the arguments are finite and in the function's domain: outside, JAX differs"
_TRUTH = "that the result is not counted or inverted with `~`: it is no Python bool now"

_TRIGONOMETRY = "sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"
_add("math", f"{_TRIGONOMETRY} exp exp2 expm1 log2 log10 log1p sqrt cbrt fabs", "x /")
_add("math", "degrees radians erf:jax.scipy.special.erf erfc:jax.scipy.special.erfc", "x /")
_add("math", "lgamma:jax.scipy.special.gammaln gamma:jax.scipy.special.gamma", "x /")
_add(
    "math",
    "log",
    "x [base] /",
    "that any `base` is positive: JAX may give a number where it is not",
)
_add("math", "atan2 hypot copysign pow:float_power", "x y /")
_add("math", "fmod", "x y /", cast="float")
_add("math", "isnan isinf isfinite", "x /", _TRUTH)
_add("math", "floor ceil trunc", "x /", suffix=".astype(int)")
_add("cmath", "sqrt exp log log10 sin cos tan sinh cosh tanh", "x /", cast="complex")
_add("cmath", "phase:angle", "x /")

_add("numpy", f"{_TRIGONOMETRY} arcsin arccos arctan arcsinh arccosh arctanh float32", "x /")
_add("numpy", "sinc", "x /", "that no value is infinite: JAX may give 0 for it, not NaN")
_add("numpy", "exp exp2 expm1 log log2 log10 log1p sqrt cbrt abs absolute fabs", "x /")
_add("numpy", "sign negative floor ceil trunc rint degrees radians deg2rad rad2deg", "x /")
_add("numpy", "isnan isinf isfinite logical_not real imag conj conjugate angle nan_to_num", "x /")
_add("numpy", "reciprocal", "x /", _FLOATS)
_add("numpy", "square", "x /")
_add("numpy", "multiply", "x y /")
_add("numpy", "add subtract divide true_divide maximum minimum fmax fmin", "x y /")
_add("numpy", "arctan2 atan2 hypot copysign logaddexp float_power", "x y /")
_add("numpy", "heaviside", "x y /", "that no value is NaN: JAX may take one for zero")
_add("numpy", "equal not_equal less less_equal greater greater_equal", "x y /")
_add("numpy", "array_equal", "x y /", _TRUTH)
_add("numpy", "logical_and logical_or logical_xor", "x y /")
_add("numpy", "mod remainder fmod", "x y /", _DIVIDES)
_add("numpy", "floor_divide", "x y /", "that no divisor is zero: JAX may answer otherwise")
_add("numpy", "power pow", "x y /", _POWER)
_add("numpy", "isclose", "a b [rtol] [atol]")
_add("numpy", "allclose", "a b [rtol] [atol]", _TRUTH)
_add("numpy", "round around", "a [decimals]")
_add("numpy", "where", "condition x y /")
_add(
    "numpy", "clip", "a / [a_min] [a_max] * [min] [max]", keywords={"a_min": "min", "a_max": "max"}
)
_add("numpy", "interp", "x xp fp [left] [right]")

_add("numpy", "sum prod nansum", "a [axis] [dtype] * [keepdims] [where]")
_add("numpy", "cumsum cumprod", "a [axis] [dtype]")
_add("numpy", "trace", "a / [offset]")
_add("numpy", "mean nanmean", "a [axis] [dtype] * [keepdims]")
_add("numpy", "std var nanstd nanvar", "a [axis] * [ddof] [keepdims]")
_add("numpy", "max min amax amin nanmax nanmin ptp all any", "a [axis] * [keepdims]")
_add("numpy", "argmax argmin count_nonzero median", "a [axis] * [keepdims]")
_add("numpy", "average", "a [axis] [weights]")
_add(
    "numpy",
    "quantile",
    "a q [axis] * [keepdims]",
    "that `q` is from 0 to 1: JAX may give a number where it is not",
)
_add(
    "numpy",
    "percentile",
    "a q [axis] * [keepdims]",
    "that `q` is from 0 to 100: JAX may give a number where it is not",
)
_add("numpy", "diff", "a [n] [axis]")
_add("numpy", "gradient", "f / * [axis]")
_add("numpy", "trapezoid", "y [x] [dx] [axis]")
_add("numpy", "cov corrcoef", "m / * [rowvar]")
_add("numpy", "sort", "a [axis] * [kind] [stable]")
_add(
    "numpy",
    "argsort",
    "a [axis] * [kind] [stable]",
    "that equal items may keep their order, as they do in JAX",
)
_add("numpy", "searchsorted", "a v [side=left|right]")
_add("numpy", "digitize", "x bins")
_add("numpy", "isin", "element test_elements")

_add("numpy", "dot vdot inner outer matmul kron cross", "a b /")
_add("numpy", "tensordot", "a b [axes]")
_add("numpy", "einsum", "subscripts a [b] [c] /")
_add("numpy", "convolve correlate", "a v [mode=full|same|valid]", _SLIDES)
_add("numpy", "polyval", "p x", _FLOATS)

_add("numpy", "array asarray", "a / [dtype]")
_add("numpy", "zeros_like ones_like", "a [dtype]")
_add("numpy", "full_like", "a fill_value [dtype]")
_add("numpy", "zeros ones empty", "shape [dtype]")
_add("numpy", "full", "shape fill_value [dtype]")
_add("numpy", "eye", "N [M] [k] [dtype]")
_add("numpy", "linspace", "start stop [num] [endpoint]")
_add("numpy", "copy ravel atleast_1d atleast_2d fliplr flipud", "a /")
_add("numpy", "reshape broadcast_to", "a / shape")
_add("numpy", "transpose", "a [axes]")
_add("numpy", "swapaxes", "a axis1 axis2")
_add("numpy", "moveaxis", "a source destination")
_add("numpy", "expand_dims", "a axis")
_add("numpy", "squeeze flip", "a / [axis]")
_add("numpy", "roll", "a shift [axis]")
_add("numpy", "tile", "a / reps")
_add("numpy", "repeat", "a repeats [axis]")
_add("numpy", "pad", "array pad_width [mode=constant|edge|wrap|reflect] * [constant_values]")
_add("numpy", "diag tril triu", "a / [k]")
_add("numpy", "diagonal", "a [offset]")
_add("numpy", "concatenate stack", "arrays / [axis]")
_add("numpy", "hstack vstack dstack column_stack", "tup")
_add("numpy", "append", "arr values [axis]")
_add("numpy", "split array_split", "a sections / [axis]")
_add("numpy", "meshgrid", "x y [z] / * [indexing=xy|ij]")
_add("numpy", "take", "a indices [axis]", _IN_RANGE)
_add("numpy", "take_along_axis", "arr indices axis", _IN_RANGE)

_IN_PLACE: dict[str, Any] = {"added": "inplace=False", "is_in_place": True}
_add("numpy", "put", "a / ind v", _IN_RANGE, **_IN_PLACE)
_add("numpy", "put_along_axis", "arr / indices values axis", _IN_RANGE, **_IN_PLACE)
_add("numpy", "fill_diagonal", "a / val", **_IN_PLACE)

_add("numpy.linalg", "norm", "x [ord] [axis] [keepdims]")
_add("numpy.linalg", "det slogdet inv", "a /")
_add("numpy.linalg", "solve", "a b")
_add("numpy.linalg", "matrix_power", "a n", _FLOATS)
_add("numpy.linalg", "cholesky eigvalsh", "a /", _SYMMETRIC)
_add("numpy.linalg", "eigh", "a", f"that the matrix is symmetric, and {_SIGNS}")
_add("numpy.linalg", "svd", "a [full_matrices]", _SIGNS)
_add("numpy.linalg", "qr", "a", _SIGNS)
_add("numpy.linalg", "pinv", "a", "that the matrix is far from singular: JAX cuts sooner")
_add("numpy.fft", "fft ifft rfft irfft", "a [n] [axis] [norm=ortho|forward|backward]")
_add("numpy.fft", "fft2 ifft2", "a")
_add("numpy.fft", "fftshift ifftshift", "x [axes]")

_add("scipy.special", "expit logit erf erfc erfinv entr i0 i0e factorial", "x /")
_add("scipy.special", "ndtr log_ndtr ndtri", "x /", cast="float")
_add("scipy.special", "gamma gammaln", "x /")
_add("scipy.special", "digamma", "x /", _DOMAIN)
_add("scipy.special", "xlogy xlog1py", "x y /")
_add("scipy.special", "rel_entr betaln", "x y /", _DOMAIN)
_add("scipy.special", "logsumexp", "a [axis] * [keepdims]")
_add("scipy.special", "softmax log_softmax", "x / * [axis]")
_add("scipy.linalg", "det expm", "a /")
_add("scipy.linalg", "inv", "a /", _DOMAIN)
_add("scipy.linalg", "solve", "a b")
_add("scipy.linalg", "cholesky", "a [lower]")
_add("scipy.linalg", "solve_triangular", "a b * [lower]")
_add("scipy.linalg", "block_diag", "a b [c] /")
_add("scipy.integrate", "trapezoid", "y [x] [dx] [axis]")
_add(
    "scipy.ndimage",
    "map_coordinates",
    "input coordinates * order=0|1 [mode=constant|nearest] [cval]",
    "that the coordinates lie inside the array: JAX treats its border otherwise",
)

_add("scipy.stats.norm", "pdf logpdf cdf logcdf sf", "x [loc] [scale]", _SCALE)
_add("scipy.stats.norm", "ppf", "q [loc] [scale]", _SCALE)
for _name in ("cauchy", "expon", "laplace", "logistic"):
    _add(f"scipy.stats.{_name}", "pdf logpdf", "x [loc] [scale]", _SCALE)
_add("scipy.stats.uniform", "pdf logpdf", "x [loc] [scale]", _DOMAIN)
_add("scipy.stats.gamma", "pdf logpdf", "x a [loc] [scale]", _DOMAIN)
_add("scipy.stats.beta", "pdf logpdf", "x a b", _DOMAIN)
_add("scipy.stats.t", "pdf logpdf", "x df [loc] [scale]", _DOMAIN)
_add("scipy.stats.poisson", "pmf logpmf", "count / mu", _DOMAIN)
_add("scipy.stats.bernoulli", "pmf logpmf", "count / p", _DOMAIN)
_add("scipy.stats.binom", "pmf logpmf", "count trials / p", _DOMAIN)
_add("scipy.stats.multivariate_normal", "pdf logpdf", "x mean cov", _SYMMETRIC)

ADVICE = {
    **dict.fromkeys(
        ("numpy.copyto", "numpy.putmask", "numpy.place"),
        "make a new array with `jnp.where` or `.at[...].set(...)`: JAX changes none in place.",
    ),
    "numpy.add.at": "write `a = a.at[indices].add(values)`: JAX changes no array in place.",
    "scipy.ndimage.map_coordinates": (
        "use `jax.scipy.ndimage.map_coordinates` if `order=0` or `order=1` will do. "
        "It has no higher order, and SciPy's default is 3."
    ),
}


def counterpart_of(name: str) -> Counterpart | None:
    """If the installed JAX has it."""
    found = COUNTERPARTS.get(name)
    return found if found and callable(resolve(found.twin)) else None


def namesake_of(name: str) -> str | None:
    """A function of the installed JAX to look at. It may take or give something else."""
    if found := counterpart_of(name):
        return found.twin
    package, _, rest = name.partition(".")
    # Those that save do so on the host, and the others only share a name with NumPy's.
    if package not in _NAMESAKES or name in ("numpy.save", "numpy.savez", "math.remainder"):
        return None
    twin = f"{_NAMESAKES[package]}.{rest}"
    return twin if callable(resolve(twin)) else None


def resolve(dotted: str) -> Any:
    """JAX loads the modules under `jax.scipy` only when they are first asked for."""
    found: Any = importlib.import_module("jax")
    for part in dotted.split(".")[1:]:
        found = attempt(getattr, found, part)
    return None if found is UNKNOWN else found
