import jax
import jax.numpy as jnp
import optax
from flax import struct

@struct.dataclass
class Agent:
    actor: jax.Array
    critic: jax.Array

agent = Agent(actor=jnp.ones(2), critic=jnp.ones(3))
roles = {"actor": "slow", "critic": "fast"}
rule = optax.multi_transform({"slow": optax.sgd(0.1), "fast": optax.sgd(1.0)}, roles)
steps, _ = rule.update(agent, rule.init(agent))
assert jnp.allclose(steps.actor, -0.1)
assert jnp.allclose(steps.critic, -1.0)
