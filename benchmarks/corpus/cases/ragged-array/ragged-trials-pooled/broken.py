import jax.numpy as jnp


def intervals(spike_times):
    return [later - earlier for earlier, later in zip(spike_times, spike_times[1:])]


def firing_statistics(recordings):
    trials = [intervals(times) for times in recordings]
    pooled = jnp.array(trials).ravel()
    return 1 / pooled.mean(), pooled.min()


recordings = [[0.0, 1.0, 3.0, 6.0], [1.0, 3.0], [0.0, 2.0, 4.0]]
rate, refractory = firing_statistics(recordings)
assert jnp.isclose(rate, 0.5)
assert refractory == 1.0
