import jax
import jax.numpy as jnp
import numpy as np


def reference_sizes(samples):
    pooled = np.concatenate(samples)
    return pooled.sort()


def percentile(grain, sizes):
    return jnp.searchsorted(sizes, grain) / 5


samples = [np.array([30.0, 10.0]), np.array([50.0, 20.0, 40.0])]
sizes = reference_sizes(samples)
rank_all = jax.vmap(percentile, in_axes=(0, None))
ranks = rank_all(jnp.array([15.0, 45.0]), sizes)
assert np.allclose(ranks, [0.2, 0.8])
