"""A k-means update divides by the size of a cluster that has no members."""
import jax
import jax.numpy as jnp

def log_sizes(sizes):
    return jnp.where(sizes > 0, sizes * jnp.log(sizes), 0.0)

def function(points, centres):
    def update(_, state):
        centres, _ = state
        nearest = jnp.argmin(jnp.abs(points[:, None] - centres), axis=1)
        members = jax.nn.one_hot(nearest, len(centres))
        sizes = members.sum(0)
        balance = log_sizes(sizes).sum()
        totals = points @ members
        return totals / sizes, balance  # culprit

    return jax.lax.fori_loop(0, 3, update, (centres, jnp.array(0.0)))

args = (jnp.array([0.0, 0.2, 1.0, 1.3]), jnp.array([0.0, 1.0, 9.0]))
