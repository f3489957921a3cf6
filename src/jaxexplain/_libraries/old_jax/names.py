"""The names that JAX, Flax and Optax have dropped, and what took their place."""

from __future__ import annotations

import importlib
import re
import warnings
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._values.objects import attribute, loaded
from jaxexplain._values.ownership import BUILT_ON_JAX


def _moved(old: str, new: str, names: str) -> dict[str, str]:
    """Each of `names` is `name`, or `old_name:new_name`."""
    pairs = (name.partition(":") for name in names.split())
    return {f"{old}.{before}": f"{new}.{after or before}" for before, _, after in pairs}


# A module stands for all that is in it. `adapting` has what some uses need besides the new name.
RENAMED = {
    **_moved("jax", "jax.tree", "tree_map:map tree_multimap:map tree_leaves:leaves"),
    **_moved("jax", "jax.tree", "tree_flatten:flatten tree_unflatten:unflatten"),
    **_moved("jax", "jax.tree", "tree_structure:structure tree_transpose:transpose"),
    **_moved("jax", "jax.tree_util", "treedef_is_leaf"),
    **_moved("jax", "jax", "host_id:process_index host_count:process_count"),
    **_moved("jax.tree_util", "jax.tree_util", "tree_multimap:tree_map"),
    **_moved("jax.numpy", "jax.numpy", "product:prod cumproduct:cumprod alltrue:all sometrue:any"),
    **_moved("jax.numpy", "jax.numpy", "trapz:trapezoid row_stack:vstack round_:round"),
    **_moved("jax", "jax.core", "ShapedArray"),
    **_moved("jax", "jax", "api.jit:jit api.grad:grad api.vmap:vmap"),
    **_moved("jax", "jax", "config.config:config abstract_arrays:core"),
    **_moved("jax", "jax.extend.backend", "clear_backends lib.xla_bridge.get_backend:get_backend"),
    "jax.partial": "functools.partial",
    "jax.util.partial": "functools.partial",
    "jax.ops.index": "jax.numpy.s_",
    **_moved("jax.numpy", "jax", "DeviceArray:Array"),
    **_moved("jax.numpy", "jax.numpy", "fix:trunc in1d:isin issubsctype:issubdtype"),
    **_moved("jax.random", "jax.random", "shuffle:permutation"),
    **_moved("jax.random", "jax", "KeyArray:Array PRNGKeyArray:Array"),
    **_moved("jax.random", "jax.extend.random", "threefry_2x32"),
    **_moved("jax.lax", "math", "prod"),
    **_moved("jax.scipy.linalg", "jax.numpy", "tril triu"),
    **_moved("jax.interpreters.xla", "jax", "DeviceArray:Array _DeviceArray:Array"),
    **_moved("jax.interpreters.pxla", "jax", "ShardedDeviceArray:Array"),
    **_moved("jax.xla", "jax", "DeviceArray:Array"),
    **_moved("jax.core", "jax.extend.core", "Primitive ClosedJaxpr Literal"),
    **_moved("jax.core", "jax.extend.core", "Token jaxpr_as_fun"),
    **_moved("jax.core", "jax", "get_aval:typeof"),
    **_moved("jax.experimental", "jax.example_libraries", "optimizers stax"),
    **_moved(
        "jax.experimental",
        "jax",
        "enable_x64 pjit.with_sharding_constraint:lax.with_sharding_constraint",
    ),
    **_moved("jax.experimental", "jax.sharding", "maps.Mesh:Mesh PartitionSpec"),
    **_moved("jax.experimental.pjit", "jax.sharding", "PartitionSpec NamedSharding"),
    **_moved("jax.sharding", "jax.sharding", "MeshPspecSharding:NamedSharding"),
}

# The new name differs in some corner: what to check.
REPLACED = {
    "jax.nn.normalize": (
        "jax.nn.standardize",
        "that you mean a zero mean and a unit variance, and not PyTorch's unit length",
    ),
    "jax.experimental.pjit.pjit": (
        "jax.jit",
        "that each sharding names its mesh: `jit` does not take it from `with mesh:`",
    ),
    "jax.experimental.shard_map.shard_map": (
        "jax.shard_map",
        "that the mesh and the specs are given by keyword, and `check_rep` as `check_vma`",
    ),
    "jax.linear_util": (
        "jax.extend.linear_util",
        "that each call of `wrap_init` is given a `debug_info`",
    ),
    **{
        f"jax.core.{name}": (
            f"jax.extend.core.{name}",
            f"the arguments wherever a `{name}` is made: they have changed",
        )
        for name in ("Jaxpr", "JaxprEqn", "Var")
    },
}

CONSTANTS = {"jax.numpy.NINF": "-{}", "jax.numpy.NZERO": "-0.0", "jax.numpy.PZERO": "0.0"}
UPDATES = {f"jax.ops.index_{old}": new for old, new in (
    ("update", "set"), ("add", "add"), ("mul", "multiply"), ("min", "min"), ("max", "max"),
)}  # fmt: skip

# What takes more than another name.
ADVICE = {
    "jax.experimental.host_callback": (
        "use `jax.debug.print` or `jax.debug.callback` to look at values, and "
        "`jax.pure_callback` or `jax.experimental.io_callback` to get a result back."
    ),
    "jax.experimental.host_callback.id_print": (
        "write `jax.debug.print('{}', x)`. It returns nothing, so go on with `x` itself."
    ),
    "jax.experimental.maps": (
        "take `Mesh` from `jax.sharding`, and use `shard_map` or `jax.vmap` in place of `xmap`."
    ),
    "jax.experimental.loops": "use `jax.lax.fori_loop`, `jax.lax.scan` or `jax.lax.while_loop`.",
    "jax.experimental.optix": "use Optax, which grew out of it.",
    "jax.experimental.global_device_array": (
        "use `jax.Array`, made by `jax.make_array_from_callback`."
    ),
    "jax.experimental.array_api": "use `jax.numpy`, which follows the array API itself.",
    "jax.xla_computation": "use `jax.jit(f).lower(*args).compiler_ir('hlo')`.",
    "jax.custom_transforms": "use `jax.custom_jvp` or `jax.custom_vjp`.",
    "jax.defjvp": "use `jax.custom_jvp`.",
    "jax.defvjp": "use `jax.custom_vjp`.",
    "jax.soft_pmap": "use `jax.vmap` inside `shard_map`.",
    "jax.api": "import the same names from `jax` itself.",
    "jax.util": "use Python's own: `zip(..., strict=True)`, `map` and `functools`.",
    "jax.lib.xla_bridge": (
        "use `jax.default_backend()` for the platform's name, or "
        "`jax.extend.backend.get_backend()`."
    ),
    "jax.lib.xla_client": "use `jax.Device`, `jax.Array` and `jax.ffi`.",
    "jax.lib.xla_extension": "use `jax.Device`, `jax.Array` and `jax.errors.JaxRuntimeError`.",
    "jax.device_put_replicated": (
        "stack one copy for each device, and `jax.device_put` that with a `NamedSharding`."
    ),
    "jax.device_put_sharded": "stack the shards, and `jax.device_put` that with a `NamedSharding`.",
    "jax.sharding.PositionalSharding": "use `jax.sharding.NamedSharding` with a `Mesh`.",
    "jax.sharding.GSPMDSharding": "use `jax.sharding.NamedSharding` with a `Mesh`.",
    "jax.sharding.PmapSharding": "use `jax.sharding.NamedSharding` with a `Mesh`.",
    "jax.core.raise_to_shaped": "drop the call: abstract values are already shaped.",
    "jax.core.ConcreteArray": "use `jax.core.ShapedArray`.",
    "jax.lax.tie_in": "use its second argument: the call did nothing.",
    "jax.numpy.msort": "use `jnp.sort(x, axis=0)`.",
    "jax.scipy.special.sph_harm": (
        "use `jax.scipy.special.sph_harm_y`, which swaps both pairs of arguments."
    ),
    "jax.lax.zeros_like_array": "use `jnp.zeros_like`.",
    "jax.tree_util.build_tree": "use `jax.tree.unflatten`.",
    "jax.spmd_mode": "drop it: it no longer did anything.",
    "jax.experimental.disable_x64": "use `jax.enable_x64(False)`.",
    "jax.core.UnshapedArray": "use `jax.core.ShapedArray`.",
    "jax.interpreters.xla.abstractify": "use `jax.typeof`.",
    "jax.interpreters.xla.canonicalize_dtype": "use `jax.dtypes.canonicalize_dtype` on its dtype.",
    "jax.experimental.pallas.load": "index the reference: `ref[index]`.",
    "jax.experimental.pallas.store": "assign into the reference: `ref[index] = value`.",
    "jax.experimental.pallas.dot": "use `jnp.dot`.",
    **dict.fromkeys(("jax.lax.infeed", "jax.lax.outfeed"), "use `jax.experimental.io_callback`."),
    **{f"jax.ad_checkpoint.{name}": "use `jax.checkpoint`." for name in ("checkpoint", "remat")},
    "flax.optim": "use Optax, with `flax.training.train_state.TrainState`.",
    "flax.nn": "use `flax.linen`. Its modules take their settings as fields.",
    "flax.nnx.with_sharding_constraint": "use `jax.lax.with_sharding_constraint`.",
    "flax.nnx.fork": "use the method `fork` of `nnx.Rngs`.",
    **{
        f"flax.nnx.{name}": f"apply `flax.nnx.{name.lower()}` to a function that takes the module."
        for name in ("Jit", "Pmap", "Remat", "Scan", "Vmap")
    },
    "optax.additive_weight_decay": "use `optax.add_decayed_weights`.",
    "optax.maybe_update": "use `optax.conditionally_transform`.",
    **{
        f"optax.{name}": f"use `optax.contrib.{name}`."
        for name in ("dpsgd", "differentially_private_aggregate")
    },
    **{
        f"optax.{name}": f"use `optax.second_order.{name}`."
        for name in ("hvp", "hessian_diag", "fisher_diag")
    },
    "jax.tree_util.register_keypaths": "use `jax.tree_util.register_pytree_with_keys`.",
}

# By the name of the function or method, then of the old keyword. "" is the first position.
KEYWORDS = {
    "clip": {"a": "", "a_min": "min", "a_max": "max"},
    "reshape": {"newshape": "shape"},
    **{
        name: {"interpolation": "method"}
        for name in ("quantile", "percentile", "nanquantile", "nanpercentile")
    },
    "pinv": {"rcond": "rtol"},
    "matrix_rank": {"tol": "rtol"},
    "shard_map": {"check_rep": "check_vma"},
    **{
        name: {"in_axis_resources": "in_shardings", "out_axis_resources": "out_shardings"}
        for name in ("jit", "pjit")
    },
}
KEYWORD_CHECKS = {
    "matrix_rank": "the threshold: `tol` was absolute, and `rtol` is documented as relative"
}
DROPPED_KEYWORDS = {
    **{name: {"kind": "use `stable=True`, which is the default."} for name in ("sort", "argsort")},
    **{
        name: {"initial": "drop it: `where` no longer needs it."}
        for name in ("softmax", "log_softmax")
    },
    "pure_callback": {
        "vectorized": "use `vmap_method='expand_dims'`, or `'sequential'` for False."
    },
    "solve": {"sym_pos": "use `assume_a='pos'`."},
}
ARRAY_MEMBERS = {
    "split": "use `jnp.split(x, ...)`.",
    "tile": "use `jnp.tile(x, ...)`.",
    "broadcast": "use `jax.lax.broadcast(x, ...)`.",
    "broadcast_in_dim": "use `jax.lax.broadcast_in_dim(x, ...)`.",
    "device_buffer": "use `x.addressable_data(0)`.",
    "device_buffers": "use `[shard.data for shard in x.addressable_shards]`.",
    "to_py": "use `np.asarray(x)`.",
    "unsafe_raw_array": "use `jax.random.key_data(key)`.",
}


_NO_KEYWORD = (
    r"(?P<function>\w+)\(\) got an unexpected keyword argument '(?P<keyword>\w+)'",
    r"The '?(?P<keyword>\w+)'? argument to [\w.]*?(?P<function>\w+) (was|has been) removed",
    r"'(?P<keyword>\w+)' argument to (?P<function>\w+) is not supported",
)


def refused_keyword(message: str) -> tuple[str, str] | None:
    """The function and the keyword that an error is about."""
    found = next(filter(None, (re.search(pattern, message) for pattern in _NO_KEYWORD)), None)
    return found and (found["function"].lstrip("_"), found["keyword"])


def missing_name(error: BaseException, message: str) -> str | None:
    """What a module was asked for and does not have."""
    if type(error) is AttributeError and type(error.obj) is ModuleType:
        return f"{error.obj.__name__}.{error.name}"
    if not isinstance(error, ImportError):
        return None
    name = re.match(r"cannot import name '(\w+)'", message)
    return f"{error.name}.{name[1]}" if name else error.name


@dataclass(frozen=True)
class Successor:
    name: str
    check: str | None = None


def successor_of(dotted: str) -> Successor | None:
    """Today's name, if the installed JAX has it."""
    for old in prefixes(dotted):
        new, check = (RENAMED[old], None) if old in RENAMED else REPLACED.get(old, ("", None))
        if new and exists(name := new + dotted.removeprefix(old)):
            return Successor(name, check)
    return None


def advice_on(dotted: str) -> str | None:
    return next((ADVICE[old] for old in prefixes(dotted) if old in ADVICE), None)


def is_listed(dotted: str) -> bool:
    tables = (RENAMED, REPLACED, CONSTANTS, UPDATES, ADVICE)
    return any(old in table for old in prefixes(dotted) for table in tables)


def prefixes(dotted: str) -> list[str]:
    """The longest first."""
    parts = dotted.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


def exists(dotted: str) -> bool:
    """Whether the name is there, and not only as a deprecated alias."""
    return _resolved(dotted) is not UNKNOWN


def _resolved(dotted: str) -> Any:
    owner, _, name = dotted.rpartition(".")
    if not owner:
        return loaded(name) if name in BUILT_ON_JAX else importlib.import_module(name)
    parent = _resolved(owner)
    found = UNKNOWN if parent is UNKNOWN else attribute(parent, name)
    if found is UNKNOWN and type(parent) is ModuleType:
        with warnings.catch_warnings(action="ignore"):
            return attempt(importlib.import_module, dotted)
    return found
