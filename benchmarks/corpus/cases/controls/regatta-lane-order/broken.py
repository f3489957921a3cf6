import jax
import jax.numpy as jnp

LANES = [2, "spare", 1]


@jax.jit
def margins(times):
    ordered = [times[str(lane)] for lane in sorted(LANES)]
    stacked = jnp.stack(ordered)
    return stacked - stacked.min()


gaps = margins({"1": 61.0, "2": 60.0, "spare": 64.0})
assert gaps.tolist() == [1.0, 0.0, 4.0]
