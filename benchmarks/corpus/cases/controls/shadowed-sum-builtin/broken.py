import jax
import jax.numpy as jnp

weights = [1.0, 3.0]
sum = weights[0] + weights[1]
shares = [w / sum for w in weights]


@jax.jit
def mixture(components):
    terms = [share * part for share, part in zip(shares, components)]
    return sum(terms)


blend = mixture([jnp.full(2, 4.0), jnp.full(2, 8.0)])
assert blend.tolist() == [7.0, 7.0]
