import functools
import jax.numpy as jnp
from jax import lax


def advance(state, _, *, beta, gamma):
    infections = beta * state["s"] * state["i"]
    recoveries = gamma * state["i"]
    new = {"s": state["s"] - infections, "i": state["i"] + infections - recoveries, "r": state["r"] + recoveries}
    return new, None


def outbreak(weeks, **rates):
    start = {"s": 0.9, "i": 0.1, "r": 0.0}
    end, _ = lax.scan(functools.partial(advance, **rates), start, xs=None, length=weeks)
    return end


end = outbreak(2, beta=1.0, gamma=0.5)
assert jnp.allclose(end["r"], 0.12)
