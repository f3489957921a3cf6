import haiku as hk
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd


def network(sun):
    return hk.Linear(1, w_init=hk.initializers.Constant(0.0))(sun)[:, 0]


model = hk.without_apply_rng(hk.transform(network))


def split_columns(frame, target):
    features = frame.drop(columns=target).to_numpy(np.float32)
    return features, frame[target]


@jax.jit
def update(params, sun, sugar):
    def loss(params):
        return jnp.mean((model.apply(params, sun) - sugar) ** 2)

    return jax.tree.map(lambda p, g: p - 0.1 * g, params, jax.grad(loss)(params))


harvest = pd.DataFrame({"june": [0.5, 1.0, 0.2], "july": [1.0, 0.8, 0.4], "brix": [2.2, 2.5, 1.7]})
sun, sugar = split_columns(harvest, target="brix")
params = model.init(jax.random.key(0), sun)
for _ in range(6):
    params = update(params, sun, sugar)

assert np.allclose(model.apply(params, sun), [2.1746, 2.3392, 1.5052], atol=1e-3)
