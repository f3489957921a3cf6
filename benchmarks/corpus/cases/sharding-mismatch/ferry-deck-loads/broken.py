import os

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"

import jax
import jax.numpy as jnp
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

mesh = Mesh(jax.devices(), ("chips",))
loads = jnp.ones((12, 8))
placed = jax.device_put(loads, NamedSharding(mesh, P("chips")))
per_deck = jax.jit(lambda loads: loads.sum(axis=1))(placed)

assert per_deck.tolist() == [8.0] * 12
