"""The replay's models, held against the real functions: each program's `result` gets its type."""

import textwrap

import jax
import pytest
from truth import outcome_of

START = """\
import functools, itertools, operator
import jax, jax.numpy as jnp, numpy as np
key, x = jax.random.key(0), jnp.ones((2, 6, 4))
"""
LINEN = """\
import flax.linen as nn
class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
{}
result = Net().apply(Net().init(key, x), x)
"""
HAIKU = """\
import haiku as hk
def forward(x):
{}
net = hk.transform(forward)
result = net.apply(net.init(key, x), key, x)
"""
EQUINOX, NNX = "import equinox as eqx\n", "from flax import nnx\nrngs = nnx.Rngs(0)\n"
EINOPS = "import einops\n"


def linen(body):
    return LINEN.format(textwrap.indent(body, " " * 8))


def haiku(body):
    return HAIKU.format(textwrap.indent(body, " " * 4))


PROGRAMS = {
    "a product of sizes": "result = x.reshape(2, np.prod(x.shape[1:]) // 2, 2)",
    "a rounded size": "result = jnp.zeros(int(jnp.ceil(7 / 2)))",
    "cuts by cumsum": "result = jnp.split(x, np.cumsum([1, 2]), axis=1)",
    "jnp.shape": "result = jnp.zeros(jnp.shape(x)[1:])",
    "a list as a stack": "s = [x, x[0]]\ns.insert(0, x.T)\ns.reverse()\nresult = s.pop(), s.pop(0)",
    "sorted": "result = jnp.zeros(sorted([3, 1, 2]))",
    "slice": "result = x[slice(1, None), slice(3)]",
    "text": "result = jnp.zeros([int(n) for n in '2,3'.split(',')])",
    "all": "result = x if all(n > 1 for n in x.shape) else x[0]",
    "itertools": "result = [jnp.zeros(s) for s in itertools.product([1, 2], itertools.chain([3], [4]))]",
    "operator": "result = jnp.zeros(functools.reduce(operator.mul, x.shape))",
    "trange": "from tqdm import trange\nbar = trange(2)\nfor _ in bar:\n    result = x\nbar.close()",
    "flatten": "parts, tree = jax.tree.flatten({'b': x, 'a': x[0]})\n"
    "result = parts[0], jax.tree.unflatten(tree, [p.T for p in parts])",
    "reduce": "result = jax.tree.reduce(operator.add, {'a': x[0], 'b': x})",
    "map with path": "result = jax.tree_util.tree_map_with_path(lambda _, a: a[0], [x])",
    "jvp": "result = jax.jvp(lambda a, b: a @ b, (x, x.mT), (x, x.mT))",
    "vjp": "y, back = jax.vjp(lambda a: a.sum(0), x)\nresult = y, back(y)",
    "associative_scan": "result = jax.lax.associative_scan(jnp.add, x)",
    "odeint": "from jax.experimental.ode import odeint\n"
    "result = odeint(lambda y, t, k: -k * y, x[0, 0], jnp.linspace(0, 1, 3), 2.0)",
    "example optimiser": "from jax.example_libraries import optimizers\n"
    "init, update, get = optimizers.sgd(0.1)\nresult = get(update(0, [x], init([x])))",
    "convolution": "result = jax.lax.conv_general_dilated(x, jnp.ones((3, 2, 8)), (2,), [(1, 2)], "
    "rhs_dilation=(2,), dimension_numbers=('NWC', 'WIO', 'NWC'), feature_group_count=2)",
    "rearrange": EINOPS + "result = einops.rearrange(x, 'b (h n) d -> (b h) 1 n d', h=3)",
    "rearrange dots": EINOPS + "result = einops.rearrange([x, x], 'k ... d -> (...) () d k')",
    "repeat": EINOPS + "result = einops.repeat(x, '... d -> ... (d r) 3', r=2)",
    "einops.reduce": EINOPS + "result = einops.reduce(x, 'b (n 2) d -> d n', 'mean')",
    "einops.einsum": EINOPS + "result = einops.einsum(x, x, 'b row d, b col d -> row col')",
    "absl": "from absl import flags\nheld = flags.DEFINE_integer('modelled_rows', 3, '')\n"
    "flags.DEFINE_integer('modelled_columns', 4, '')\nflags.FLAGS(['', '--modelled_columns=5'])\n"
    "result = jnp.zeros((held.value, flags.FLAGS.modelled_columns))",
    "ConfigDict": "import ml_collections\nc = ml_collections.ConfigDict({'net': {'rows': 3}})\n"
    "c.columns = 5\nresult = jnp.zeros((c.net.rows, c['columns']))",
    "linen DenseGeneral": linen("return nn.DenseGeneral((3, 5), axis=(0, -1))(x)"),
    "linen ConvTranspose": linen(
        "return [nn.ConvTranspose(3, (3,), (2,), p)(x) for p in ('SAME', 'VALID')]"
    ),
    "linen dilation": linen("return nn.Conv(3, (3,), padding='VALID', kernel_dilation=2)(x)"),
    "linen attention": linen(
        "mask = nn.combine_masks(nn.make_attention_mask(x[:, :3, 0], x[..., 0]), None)\n"
        "return nn.MultiHeadAttention(2, out_features=5)(x[:, :3], x, mask=mask), mask"
    ),
    "linen causal mask": linen("return nn.SelfAttention(2)(x, nn.make_causal_mask(x[..., 0]))"),
    "linen cell": linen(
        "cell = nn.LSTMCell(3)\nreturn cell(cell.initialize_carry(key, x[:, 0].shape), x[:, 0])"
    ),
    "linen RNN": linen("return nn.RNN(nn.GRUCell(3), return_carry=True)(x)"),
    "linen scan": linen(
        "Cell = nn.scan(nn.GRUCell, variable_broadcast='params', split_rngs={'params': False},\n"
        "               in_axes=1, out_axes=1)\nreturn Cell(3)(jnp.zeros((2, 3)), x)"
    ),
    "linen scan of a function": linen(
        "step = nn.scan(lambda m, c, a: (c, m(a)), variable_axes={'params': 0},\n"
        "               split_rngs={'params': True}, in_axes=nn.broadcast, length=5)\n"
        "return step(nn.Dense(3), x[0], x)"
    ),
    "linen vmap": linen(
        "Many = nn.vmap(nn.remat(nn.Dense), variable_axes={'params': 0},\n"
        "               split_rngs={'params': True}, in_axes=None, axis_size=5)\nreturn Many(3)(x)"
    ),
    "linen variable": linen("return self.variable('cache', 'seen', jnp.zeros, (4,)).value + x"),
    "NNX attention": NNX + "result = nnx.MultiHeadAttention(2, 4, decode=False, rngs=rngs)(x)",
    "NNX ConvTranspose": NNX + "result = nnx.ConvTranspose(4, 3, (3,), (2,), rngs=rngs)(x)",
    "NNX cell": NNX + "cell = nnx.GRUCell(4, 3, rngs=rngs)\n"
    "result = cell(cell.initialize_carry(x.shape, rngs), x)",
    "Equinox Conv": EQUINOX + "result = eqx.nn.Conv(2, 2, 3, 3, 2, 1, key=key)(x)",
    "Equinox ConvTranspose": EQUINOX
    + "result = eqx.nn.ConvTranspose2d(2, 3, 3, 2, (1, 0), 1, key=key)(x)",
    "Equinox attention": EQUINOX
    + "result = eqx.nn.MultiheadAttention(2, 4, output_size=3, key=key)(x[0, :5], x[0], x[0])",
    "Haiku Sequential": haiku("return hk.Sequential([hk.Linear(3), jax.nn.relu, hk.Flatten()])(x)"),
    "Haiku attention": haiku(
        "return hk.MultiHeadAttention(3, 5, 1.0)(x, x, x, mask=np.ones((1, 1, 6, 6)))"
    ),
    "Haiku windows": haiku(
        "return hk.max_pool(hk.Conv1DTranspose(3, 3, 2)(x), 3, 2, 'VALID'), hk.Conv1D(3, 3, rate=2)(x)"
    ),
    "NumPyro vectors": "import numpyro.distributions as dist\n"
    "result = dist.MultivariateNormal(x, jnp.eye(4)).log_prob(x[0]), dist.Dirichlet(x).sample(key)",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_replay_that_takes_nothing_from_the_frames_gets_the_types_right(name, tmp_path):
    if name.startswith(("linen RNN", "linen scan")) and jax.__version__ == "0.4.38":
        pytest.skip("nn.scan does not run on this JAX")
    (tmp_path / "main.py").write_text(f"{START}{PROGRAMS[name]}\n1 / 0, result\n")
    outcome = outcome_of(tmp_path / "main.py")
    assert (outcome.wrong, outcome.refused) == ([], [outcome.raised])
    assert "result" in outcome.wholly_known
