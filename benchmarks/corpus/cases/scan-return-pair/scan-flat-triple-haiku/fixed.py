import haiku as hk
import jax
import jax.numpy as jnp


def network(xs):
    gate = hk.get_parameter("gate", (), init=hk.initializers.Constant(0.5))

    def cell(state, x):
        hidden, memory = state
        memory = gate * memory + x
        hidden = hidden + memory
        return (hidden, memory), gate * hidden

    _, outputs = jax.lax.scan(cell, (0.0, 0.0), xs)
    return outputs


model = hk.without_apply_rng(hk.transform(network))
xs = jnp.array([2.0, 1.0, 3.0])
params = model.init(jax.random.PRNGKey(0), xs)
assert model.apply(params, xs).tolist() == [1.0, 2.0, 4.0]
