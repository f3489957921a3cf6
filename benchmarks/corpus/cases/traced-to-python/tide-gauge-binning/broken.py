import jax
import jax.numpy as jnp


def make_binner(low, width):
    def bin_of(level):
        position = (level - low) / width
        return int(position)

    return bin_of


def histogram(levels, n_bins):
    bins = jax.lax.map(make_binner(low=-1.0, width=0.5), levels)
    return jnp.zeros(n_bins).at[bins].add(1.0)


counts = histogram(jnp.array([-0.9, -0.2, -0.1, 0.7]), n_bins=4)
assert counts.tolist() == [1.0, 2.0, 0.0, 1.0]
