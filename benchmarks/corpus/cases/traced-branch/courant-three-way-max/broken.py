import jax
import jax.numpy as jnp

GRAVITY = 10.0


def stable_step(depth, u, v, dx):
    wave = jnp.sqrt(GRAVITY * depth.max())
    fastest = max(jnp.abs(u).max(), jnp.abs(v).max(), wave)
    return 0.5 * dx / fastest


@jax.jit
def advance_clock(clock, fields, dx):
    return clock + stable_step(fields["h"], fields["u"], fields["v"], dx)


fields = {"h": jnp.array([0.9, 2.5]), "u": jnp.array([1.0, -2.0]), "v": jnp.array([3.0, 0.0])}
clock = advance_clock(1.0, fields, 2.0)
assert jnp.isclose(clock, 1.2)
