import os

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"

import jax
import jax.numpy as jnp
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

mesh = Mesh(jax.devices(), ("plots",))


def revenue(harvest, price):
    return (harvest * price).sum()


sell = jax.jit(revenue, in_shardings=(NamedSharding(mesh, P("plots")), NamedSharding(mesh, P())))
price = jnp.float32(0.5)
total = sell(jnp.arange(16.0), price)

assert total == 60.0
