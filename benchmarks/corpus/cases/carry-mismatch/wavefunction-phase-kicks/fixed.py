import jax
import jax.numpy as jnp


def evolve(amplitudes, potential, steps):
    def kick(_, sim):
        psi = sim["field"]["psi"] * jnp.exp(-1j * potential)
        return {"field": {"psi": psi}, "clock": sim["clock"] + 1}

    sim = {"field": {"psi": amplitudes.astype(jnp.complex64)}, "clock": 0}
    return jax.lax.fori_loop(0, steps, kick, sim)


amplitudes = jnp.array([0.6, 0.8])
potential = jnp.array([0.0, jnp.pi / 2])
sim = jax.jit(evolve, static_argnums=2)(amplitudes, potential, 2)
assert jnp.allclose(sim["field"]["psi"], jnp.array([0.6, -0.8]), atol=1e-5)
assert sim["clock"] == 2
