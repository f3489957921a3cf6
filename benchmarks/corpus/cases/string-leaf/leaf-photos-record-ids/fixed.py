import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np


def load_holdout():
    return {
        "colour": np.array([[0.9, 0.1], [0.2, 0.7], [0.6, 0.3], [0.8, 0.4]], np.float32),
        "diseased": np.array([0, 1, 1, 0]),
        "record": np.array([b"leaf_%03d" % n for n in range(4)], dtype=object),
    }


@jax.jit
def accuracy(variables, split):
    scores = nn.Dense(2, use_bias=False).apply(variables, split["colour"])
    return jnp.mean(scores.argmax(axis=1) == split["diseased"])


variables = {"params": {"kernel": jnp.eye(2)}}
holdout = load_holdout()
del holdout["record"]
score = accuracy(variables, holdout)

assert float(score) == 0.75
