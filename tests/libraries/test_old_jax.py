"""Each old name is used as it was in its day, rewritten, and run."""

import re

import jax
import pytest

from jaxexplain._edits.names import Speller
from jaxexplain._libraries.old_jax import names as old
from jaxexplain._libraries.old_jax.modernising import Modernised, renamed_keywords
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._source.source import Source

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")

SETUP = """\
import functools, math
import jax
import jax.numpy as jnp
import numpy as np
x = jnp.array([[1.0, -2.5], [3.0, 4.0]])
key = jax.random.key(0)
pair = jax.tree.structure((0, 0))
mesh = jax.sharding.Mesh(jax.devices()[:1], "i")
P = jax.sharding.PartitionSpec
traced = jax.make_jaxpr(lambda a: a + 1)(1.0)
def same(a, b): return np.shape(a) == np.shape(b) and np.allclose(a, b)
"""

# For some names, what was true of each as `OLD`.
USES = {
    "jax.tree_map jax.tree_multimap jax.tree_util.tree_multimap": (
        "OLD(max, [1, 5], [2, 3], is_leaf=None) == [2, 5]"
    ),
    "jax.tree_leaves": "OLD([1, (2,)], lambda a: a == (2,)) == [1, (2,)]",
    "jax.tree_flatten": "OLD((1, 2)) == ([1, 2], pair)",
    "jax.tree_unflatten": "OLD(pair, [1, 2]) == (1, 2)",
    "jax.tree_structure": "OLD((1, 2)) == pair",
    "jax.tree_transpose": "OLD(pair, pair, ((1, 2), (3, 4))) == ((1, 3), (2, 4))",
    "jax.treedef_is_leaf": "not OLD(pair)",
    "jax.ShapedArray": "OLD((2,), jnp.float32).ndim == 1",
    "jax.abstract_arrays": "OLD.ShapedArray((2,), jnp.float32).ndim == 1",
    "jax.linear_util": "callable(OLD.wrap_init)",
    "jax.host_id": "OLD('cpu') == 0",
    "jax.host_count": "OLD('cpu') == 1",
    "jax.api.jit": "OLD(lambda a, n: a * n, static_argnums=1)(2, 3) == 6",
    "jax.api.grad": "OLD(lambda a, b: a * b, 1)(2.0, 3.0) == 2",
    "jax.api.vmap": "same(OLD(jnp.sum, 1)(x), [4, 1.5])",
    "jax.config.config": "OLD.update('jax_enable_x64', False) is None",
    "jax.clear_backends": "callable(OLD)",  # a call would take the devices from all other tests
    "jax.lib.xla_bridge.get_backend": "OLD('cpu').platform == 'cpu'",
    "jax.partial jax.util.partial": "OLD(max, 2)(1) == 2",
    "jax.ops.index": "OLD[1] == 1 and OLD[:, 0] == (slice(None), 0)",
    "jax.ops.index_update": "same(OLD(x, 0, 7), [[7, 7], [3, 4]])",
    "jax.ops.index_add": "same(OLD(x[0], jnp.array([0, 0]), 1), [3, -2.5])",
    "jax.ops.index_mul": "same(OLD(x[0], 1, 2), [1, -5])",
    "jax.ops.index_min": "same(OLD(x[1], slice(None), 3.5), [3, 3.5])",
    "jax.ops.index_max": "same(OLD(x[1], slice(None), 3.5), [3.5, 4])",
    "jax.numpy.NINF": "OLD ** 2 > 0 > OLD",
    "jax.numpy.NZERO": "math.copysign(1, OLD) == -1",
    "jax.numpy.PZERO": "math.copysign(1, OLD) == 1",
    "jax.numpy.DeviceArray jax.xla.DeviceArray jax.interpreters.xla.DeviceArray "
    "jax.interpreters.xla._DeviceArray jax.interpreters.pxla.ShardedDeviceArray": (
        "isinstance(x, OLD) and type(x) is OLD and OLD != type(np.ones(2))"
    ),
    "jax.random.KeyArray jax.random.PRNGKeyArray": "isinstance(key, OLD) > isinstance(x, OLD)",
    "jax.numpy.product": "same(OLD(x, 0, keepdims=True), [[3, -10]])",
    "jax.numpy.cumproduct": "same(OLD(x), [1, -2.5, -7.5, -30])",
    "jax.numpy.alltrue": "same(OLD(x > 0, axis=1), [False, True])",
    "jax.numpy.sometrue": "same(OLD(x < 0, axis=1), [True, False])",
    "jax.numpy.trapz": "same(OLD(x, None, 2.0, 0), [4, 1.5])",
    "jax.numpy.row_stack": "same(OLD([x[0], x[1]]), x)",
    "jax.numpy.round_": "same(OLD(x / 3, 1), [[0.3, -0.8], [1, 1.3]])",
    "jax.numpy.fix": "same(OLD(x), [[1, -2], [3, 4]])",
    "jax.numpy.in1d": "same(OLD(x, x[1], invert=True), [True, True, False, False])",
    "jax.numpy.issubsctype": "OLD(np.ones(2), jnp.floating) > OLD(x.dtype, jnp.integer)",
    "jax.random.shuffle": "np.ptp(OLD(key, jnp.indices((9, 9))[0], 0), axis=1).any()",
    "jax.random.threefry_2x32": "OLD(jnp.zeros(2, 'uint32'), jnp.zeros(2, 'uint32'))[0] == 0x6B200159",
    "jax.nn.normalize": "same(OLD(x, 0, epsilon=0), [[-1, -1], [1, 1]])",
    "jax.lax.prod": "OLD((2, 3)) == 6",
    "jax.scipy.linalg.tril": "same(OLD(x, k=-1), [[0, 0], [3, 0]])",
    "jax.scipy.linalg.triu": "same(OLD(x, k=1), [[0, -2.5], [0, 0]])",
    "jax.core.Primitive": "OLD('twice').name == 'twice'",
    "jax.core.Jaxpr": "isinstance(traced.jaxpr, OLD)",
    "jax.core.ClosedJaxpr": "len(OLD(traced.jaxpr, []).eqns) == 1",
    "jax.core.JaxprEqn": "isinstance(traced.eqns[0], OLD)",
    "jax.core.Literal": "isinstance(traced.eqns[0].invars[1], OLD)",
    "jax.core.Var": "isinstance(traced.eqns[0].invars[0], OLD)",
    "jax.core.Token": "not isinstance(x, OLD)",
    "jax.core.jaxpr_as_fun": "OLD(traced)(2.0) == [3]",
    "jax.core.get_aval": "OLD(x).shape == (2, 2)",
    "jax.experimental.optimizers": "len(OLD.sgd(0.1)) == 3",
    "jax.experimental.stax": "OLD.Relu[0](key, (2,)) == ((2,), ())",
    "jax.experimental.enable_x64": "OLD()(lambda: jnp.ones(1).dtype)() == 'float64'",
    "jax.experimental.maps.Mesh": "OLD(jax.devices()[:1], ('i',)) == mesh",
    "jax.experimental.PartitionSpec jax.experimental.pjit.PartitionSpec": "OLD('i') == P('i')",
    "jax.experimental.pjit.NamedSharding jax.sharding.MeshPspecSharding": (
        "OLD(mesh, P('i')).spec == P('i')"
    ),
    "jax.experimental.pjit.with_sharding_constraint": (
        "same(OLD(x, jax.sharding.NamedSharding(mesh, P())), x)"
    ),
    "jax.experimental.pjit.pjit": "same(OLD(abs, in_shardings=None)(x), abs(x))",
    "jax.experimental.shard_map.shard_map": (
        "same(OLD(abs, mesh, P('i'), out_specs=P('i'), check_rep=False)(x), abs(x))"
    ),
}
CLAIMS = {name: claim for names, claim in USES.items() for name in names.split()}

KEYWORD_USES = {
    "clip": "same(jnp.clip(a=x, a_min=0, a_max=3), [[1, 0], [3, 3]])",
    "reshape": "jnp.reshape(x, newshape=4).shape == (4,)",
    "quantile": "jnp.quantile(x, 0.5, interpolation='lower') == 1",
    "nanquantile": "jnp.nanquantile(x, 0.5, interpolation='lower') == 1",
    "percentile": "jnp.percentile(x, 50, interpolation='higher') == 3",
    "nanpercentile": "jnp.nanpercentile(x, 50, interpolation='higher') == 3",
    "pinv": "jnp.linalg.pinv(jnp.diag(jnp.array([100.0, 5.0])), rcond=0.1)[1, 1] == 0",
    "matrix_rank": "jnp.linalg.matrix_rank(jnp.diag(jnp.array([1.0, 0.05])), tol=0.1) == 1",
    "shard_map": "same(jax.shard_map(abs, mesh=mesh, in_specs=P(), out_specs=P(), check_rep=False)(x), abs(x))",
    "jit": "jax.jit(abs, in_axis_resources=None, out_axis_resources=None)(-1) == 1",
    "pjit": "pjit(abs, in_axis_resources=None, out_axis_resources=None)(-1) == 1",
}


def module_of(program):
    source, names = Source.of_text("<old>", SETUP + program), {}
    exec(SETUP, names)
    return Site(source, source.tree, names)


def run_edited(module, edits):
    speller, text = Speller(module), module.source.text
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end), reverse=True):
        text = text[: edit.start] + speller.spell(edit.text) + text[edit.end :]
    exec("\n".join([*speller.missing, text]), {})


def test_every_renaming_is_tried():
    assert CLAIMS.keys() == {*old.RENAMED, *old.REPLACED, *old.CONSTANTS, *old.UPDATES}
    assert KEYWORD_USES.keys() == old.KEYWORDS.keys()


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize("name", CLAIMS)
def test_the_rewritten_name_does_what_the_old_one_did(name, is_imported):
    if old.exists(name) or not (old.successor_of(name) or name in old.UPDATES | old.CONSTANTS):
        pytest.skip("this release has the old name, or not yet the new one")
    owner, _, last = name.rpartition(".")
    claim = re.sub("OLD", last if is_imported else name, CLAIMS[name])
    module = module_of(f"from {owner} import {last}\n" * is_imported + f"assert {claim}\n")
    modernised = Modernised(module)
    assert not modernised.left
    run_edited(module, modernised.edits)


@pytest.mark.parametrize("function", KEYWORD_USES)
def test_the_renamed_keyword_does_what_the_old_one_did(function):
    if function == "shard_map" and not old.exists("jax.shard_map"):
        pytest.skip(f"JAX {jax.__version__} has only the old keyword")
    start = "from jax.experimental.pjit import pjit\n" * (function == "pjit")
    module = module_of(f"{start}assert {KEYWORD_USES[function]}\n")
    (call,) = (c for c in module.walk(forms.Call) if (c.method or c.called.name) == function)
    run_edited(module, renamed_keywords(call, old.KEYWORDS[function]))


@pytest.mark.parametrize(
    ("program", "today"),
    [
        ("from flax import optim", "flax.training.train_state.TrainState"),
        ("import optax\noptax.additive_weight_decay(0.1)", "optax.add_decayed_weights"),
        ("import optax\noptax.dpsgd", "optax.contrib.dpsgd"),
        ("import optax\noptax.hvp", "optax.second_order.hvp"),
        ("import optax\noptax.maybe_update", "optax.conditionally_transform"),
    ],
)
def test_a_name_that_a_library_has_dropped(program, today, run, failing):
    outcome = run(program)
    failing(outcome)
    assert outcome.cause == "removed-api" and today in outcome.fix.summary
    assert old.exists(today)


@pytest.mark.parametrize(
    "program",
    [
        "jax.tree_map(abs, [1])",
        "from jax import tree\ndef f(tree): return jax.tree_leaves(tree)\nf([1])",
        "jax.nn.normalize(jnp.ones(2))",
    ],
)
def test_a_new_name_repairs_it_and_is_to_be_checked(program, run, failing):
    outcome = run(program)
    failing(outcome)
    assert (outcome.cause, outcome.fix.safe) == ("removed-api", False)
    assert outcome.repaired()
