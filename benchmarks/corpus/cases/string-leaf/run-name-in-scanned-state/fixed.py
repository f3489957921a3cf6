import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Run:
    weight: jax.Array
    name: str = struct.field(pytree_node=False)


def step(run, target):
    return run.replace(weight=(run.weight + target) / 2), run.weight


def train(run, targets):
    run, _ = jax.lax.scan(step, run, targets)
    return {run.name: float(run.weight)}


board = train(Run(jnp.array(0.0), "baseline"), jnp.array([8.0, 2.0]))
assert board == {"baseline": 3.0}
