import jax.numpy as jnp


def split_columns(table):
    outcome = table[:, 0]
    treated = table[:, 1]
    return outcome, treated


def treatment_effect(table):
    outcome, treated = split_columns(table)
    exposed = outcome[treated]
    control = outcome[jnp.logical_not(treated)]
    return exposed.mean() - control.mean()


trial = jnp.array([[1.0, 0.0], [3.0, 0.0], [7.0, 1.0], [9.0, 1.0]])
effect = treatment_effect(trial)
assert effect == 6.0
