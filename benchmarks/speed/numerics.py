"""What `find_nan` costs, beside compiling the same function and running it once."""

import timeit

import jax
import jax.numpy as jnp

from jaxexplain import find_nan

WIDTH, HEADS, LAYERS, WORDS = 64, 4, 2, 100


def normalised(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred / jnp.sqrt((centred**2).mean(-1, keepdims=True) + 1e-6)


def loss(params, tokens):
    x = params["embedding"][tokens]
    for layer in params["layers"]:
        heads = (normalised(x) @ layer["qkv"]).reshape(*tokens.shape, 3, HEADS, -1)
        mixed = jax.nn.dot_product_attention(*jnp.moveaxis(heads, 2, 0), is_causal=True)
        x = x + mixed.reshape(x.shape) @ layer["out"]
        x = x + jax.nn.gelu(normalised(x) @ layer["up"]) @ layer["down"]
    chances = jax.nn.softmax(50 * x @ params["embedding"].T)
    return -(jax.nn.one_hot(tokens, WORDS) * jnp.log(chances)).sum(-1).mean()


def training_step(params, tokens):
    return jax.tree.map(lambda p, g: p - 0.1 * g, params, jax.grad(loss)(params, tokens))


def transformer():
    def weights(*shape):
        return jax.random.normal(jax.random.key(sum(shape)), shape) * 0.3

    shapes = {"qkv": (1, 3), "out": (1, 1), "up": (1, 4), "down": (4, 1)}
    layer = {name: weights(a * WIDTH, b * WIDTH) for name, (a, b) in shapes.items()}
    params = {"embedding": weights(WORDS, WIDTH), "layers": [layer] * LAYERS}
    return params, jnp.arange(8 * 32).reshape(8, 32) % WORDS


def long_scan(items):
    return jax.lax.scan(lambda total, item: (total + jnp.log(item), total), 0.0, items)


def compared(function, *args):
    """Each from empty caches."""

    def compiled():
        jax.block_until_ready(jax.jit(function)(*args))

    def searched():
        assert find_nan(function, *args)

    return [
        min(timeit.repeat(run, jax.clear_caches, number=1, repeat=3))
        for run in (searched, compiled)
    ]


def rows():
    step = compared(training_step, *transformer())
    yield "`find_nan` on a transformer's step / compiling and running it", *step, 10
    scan = compared(long_scan, jnp.ones(10_000).at[-1].set(-1))
    yield "`find_nan` on a scan of 10,000 steps / compiling and running it", *scan, 10
