import jax
import jax.numpy as jnp


class Normaliser:
    def __init__(self):
        self.centre = None
        self.spread = None

    def fit(self, samples):
        self.centre, self.spread = samples.mean(), samples.std()
        return self

    def __call__(self, samples):
        return (samples - self.centre) / self.spread


def make_loss(depths, ages):
    scale = Normaliser()

    def loss(line):
        predicted = line["slope"] * scale(depths) + line["mean"]
        return jnp.mean((predicted - ages) ** 2)

    return loss


slopes = jax.jit(jax.grad(make_loss(jnp.array([1.0, 2.0, 3.0]), jnp.array([2.0, 5.0, 8.0]))))
line = {"slope": 0.0, "mean": 0.0}
for _ in range(10):
    line = jax.tree.map(lambda p, g: p - 0.3 * g, line, slopes(line))

assert jnp.allclose(line["slope"], 2.4492, atol=1e-3)
assert jnp.allclose(line["mean"], 4.9995, atol=1e-3)
