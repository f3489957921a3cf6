"""The functions and classes that JAX may be asked about. Purity cannot be told from outside."""

from __future__ import annotations

import functools
import sys

from jaxexplain._values.objects import attribute, is_a

# All that these export.
NAMESPACES = (
    *("jax.numpy", "jax.numpy.linalg", "jax.numpy.fft", "jax.lax", "jax.lax.linalg"),
    *("jax.nn", "jax.nn.initializers", "jax.random", "jax.image", "jax.ops"),
    *("jax.scipy.linalg", "jax.scipy.special", "jax.scipy.signal", "jax.scipy.ndimage"),
    *("jax.scipy.fft", "jax.scipy.stats.norm", "jax.scipy.stats.multivariate_normal"),
    *(f"jax.scipy.stats.{name}" for name in ("beta", "gamma", "poisson", "t", "bernoulli")),
)
# All that is defined in these, and below them.
MODULES = (
    "distrax",
    "einops.einops",
    "equinox.nn",
    *(f"flax.linen.{name}" for name in ("linear", "normalization", "pooling", "attention")),
    *(f"flax.linen.{name}" for name in ("recurrent", "activation", "initializers")),
    "flax.nnx.nn",
    "flax.nnx.rnglib",
    *(f"haiku._src.{name}" for name in ("basic", "conv", "pool", "embed", "reshape", "nets")),
    *(f"haiku._src.{name}" for name in ("attention", "recurrent", "initializers")),
    *(f"haiku._src.{name}_norm" for name in ("layer", "batch", "rms", "group")),
    "numpyro.distributions",
    "optax.losses",
)
# Those among them that use files or settings, or that answer by the context of their call.
IMPURE = frozenset(
    {"load", "save", "savez", "fromfile", "frombuffer", "from_dlpack", "infeed", "outfeed"}
    | {"set_printoptions", "printoptions", "with_sharding_constraint", "platform_dependent"}
    | {"enable_validation", "validation_enabled", "set_default_validate_args", "make_with_state"}
)


def is_pure(function: object) -> bool:
    if id(function) in _exported(sum(name in sys.modules for name in NAMESPACES)):
        return True
    if not callable(function):
        return False
    if is_a(function, type):
        module, name = (vars(type)[key].__get__(function) for key in ("__module__", "__name__"))
    else:
        module, name = (attribute(function, key) for key in ("__module__", "__name__"))
        if not (is_a(function, type(is_pure)) or type(function).__module__.startswith("jax")):
            return False  # an instance, which only inherits its `__module__`
    return type(module) is str and _is_listed(module) and name not in IMPURE


@functools.lru_cache(maxsize=512)
def _is_listed(module: str) -> bool:
    return any(module == each or module.startswith(f"{each}.") for each in MODULES)


@functools.lru_cache(maxsize=1)
def _exported(_loaded: int) -> dict[int, object]:
    """Made again when more of the namespaces have been imported."""
    exports = (vars(sys.modules[name]) for name in NAMESPACES if name in sys.modules)
    return {
        id(value): value
        for names in exports
        for name, value in list(names.items())
        if name[0] != "_" and name not in IMPURE and callable(value) and _is_jaxs(value)
    }


def _is_jaxs(value: object) -> bool:
    """Not so for what a program has put in the place of one of JAX's functions."""
    names = attribute(value, "__globals__")
    return type(names) is not dict or str(names.get("__name__")).startswith(("jax", "numpy"))
