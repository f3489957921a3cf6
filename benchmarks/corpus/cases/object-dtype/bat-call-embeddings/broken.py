import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd


class Scorer(nn.Module):
    width: int

    @nn.compact
    def __call__(self, spectra):
        init = nn.initializers.constant(0.25)
        hidden = nn.tanh(nn.Dense(self.width, kernel_init=init)(spectra))
        return nn.Dense(1, kernel_init=init)(hidden)[:, 0]


def nights(calls):
    for night, group in calls.groupby("night"):
        yield night, group["spectrum"].to_numpy()


def activity(variables, spectra):
    return model.apply(variables, spectra).mean()


calls = pd.DataFrame({"night": [1, 1, 2, 2]})
calls["spectrum"] = list(np.linspace(0.0, 1.1, 12).reshape(4, 3))
model = Scorer(width=2)
variables = model.init(jax.random.key(0), jnp.zeros((1, 3)))
score = jax.jit(activity)
by_night = {}
for night, spectra in nights(calls):
    by_night[night] = score(variables, spectra)

assert np.allclose(by_night[1], 0.0915, atol=1e-3)
assert np.allclose(by_night[2], 0.2792, atol=1e-3)
