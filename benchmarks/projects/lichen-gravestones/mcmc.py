import blackjax
import jax
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree


def build_kernel(logdensity, position, sampler):
    flat, _ = ravel_pytree(position)
    inverse_mass = jnp.ones(flat.size)
    return blackjax.hmc(
        logdensity,
        step_size=sampler.step_size,
        inverse_mass_matrix=inverse_mass,
        num_integration_steps=sampler.leapfrog_steps,
    )


def run_chains(logdensity, position, sampler, key):
    kernel = build_kernel(logdensity, position, sampler)

    def transition(state, step_key):
        state, info = kernel.step(step_key, state)
        return state, (state.position, info.acceptance_rate)

    def one_chain(chain_key):
        step_keys = jax.random.split(chain_key, sampler.num_draws)
        _, trace = jax.lax.scan(transition, kernel.init(position), step_keys)
        return jax.tree.map(lambda x: x[sampler.burn_in :], trace)

    chain_keys = jax.random.split(key, sampler.num_chains)
    return jax.jit(jax.vmap(one_chain))(chain_keys)
