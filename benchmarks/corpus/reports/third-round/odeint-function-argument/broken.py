import jax
import jax.numpy as jnp
from jax.experimental.ode import odeint

def filling(volume, t, forcing):
    return forcing(t)

def forcing(t):
    return 2.0 * t

times = jnp.array([0.0, 1.0, 2.0])
volumes = odeint(filling, 0.0, times, forcing)
assert jnp.allclose(volumes, times**2, atol=1e-3)
