import jax.lax as lax
import jax.numpy as jnp


def balance(kernel, sweeps=20):
    def sweep(state):
        v = 1.0 / (kernel.T @ state["u"])
        u = 1.0 / (kernel @ v)
        return dict(u=u, v=v, n=state["n"] + 1, residual=jnp.abs(u - state["u"]).max())

    ones = jnp.ones(len(kernel))
    start = dict(u=ones, v=ones, n=0)
    end = lax.while_loop(lambda s: s["n"] < sweeps, sweep, start)
    return end["u"][:, None] * kernel * end["v"], end["residual"]


plan, residual = balance(jnp.array([[1.0, 2.0], [3.0, 1.0]]))
assert jnp.allclose(plan.sum(0), 1.0, atol=1e-4)
assert residual < 1e-4
