from typing import NamedTuple

import jax.numpy as jnp


class EnvState(NamedTuple):
    levels: jnp.ndarray
    time: jnp.ndarray


class Canal:
    """Three pools in a row. Open one sluice (or none) to keep each half full."""

    num_pools = 3
    num_actions = 4
    max_steps = 5

    def reset(self):
        state = EnvState(jnp.linspace(0.8, 0.3, self.num_pools), jnp.int32(0))
        return self.get_obs(state), state

    def get_obs(self, state):
        extras = jnp.array([state.levels.std(), state.time / self.max_steps])
        return jnp.concatenate([state.levels - 0.5, extras])

    def step(self, state, action, rain):
        outflow = 0.3 * state.levels * (jnp.arange(self.num_pools) == action)
        inflow = jnp.roll(outflow, 1).at[0].set(rain)
        levels = jnp.clip(state.levels + inflow - outflow, 0.0, 1.0)
        reward = -jnp.abs(levels - 0.5).sum()
        done = state.time + 1 >= self.max_steps
        _, fresh = self.reset()
        state = EnvState(jnp.where(done, fresh.levels, levels), jnp.where(done, 0, state.time + 1))
        return self.get_obs(state), state, reward, done
