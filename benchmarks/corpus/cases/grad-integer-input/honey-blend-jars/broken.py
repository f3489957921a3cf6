import equinox as eqx
import jax
import jax.numpy as jnp


class Blend(eqx.Module):
    shares: jax.Array
    jars: jax.Array

    def colour(self, stock):
        return jax.nn.softmax(self.shares) @ stock[self.jars]


def off_colour(blend, stock, wanted):
    return (blend.colour(stock) - wanted) ** 2


class Packer:
    def __init__(self, stock, rate):
        self.stock, self.rate = stock, rate
        self.slopes = jax.grad(off_colour)

    def match(self, blend, wanted, rounds=5):
        for _ in range(rounds):
            grads = self.slopes(blend, self.stock, wanted)
            blend = eqx.tree_at(lambda b: b.shares, blend, blend.shares - self.rate * grads.shares)
        return blend


packer = Packer(stock=jnp.array([1.0, 2.0, 4.0]), rate=0.3)
blend = packer.match(Blend(jnp.zeros(2), jars=jnp.array([0, 2])), wanted=3.0)

assert jnp.allclose(blend.colour(packer.stock), 2.9939, atol=1e-3)
