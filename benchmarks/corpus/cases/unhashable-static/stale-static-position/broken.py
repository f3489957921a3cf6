from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, static_argnums=1)
def shortlist(scores, mask, k):
    allowed = jnp.where(mask, scores, -jnp.inf)
    return jax.lax.top_k(allowed, k)[1]


def recommend(scores, seen, k=2):
    mask = jnp.ones(len(scores), bool).at[seen].set(False)
    return shortlist(scores, mask, k)


picks = recommend(jnp.array([0.9, 0.1, 0.7, 0.4]), seen=jnp.array([0]))
assert picks.tolist() == [2, 3]
