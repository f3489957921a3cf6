import haiku as hk
import jax
import jax.numpy as jnp

probes = {}


def forward(x):
    hidden = jax.nn.relu(hk.Linear(4, w_init=jnp.ones)(x))
    return hk.Linear(1, w_init=jnp.ones)(hidden), hidden


net = hk.without_apply_rng(hk.transform(forward))
x = jnp.ones((2, 3))
params = net.init(jax.random.PRNGKey(0), x)
out, probes["hidden"] = jax.jit(net.apply)(params, x)
mean_activity = jnp.mean(probes["hidden"])
assert jnp.allclose(out, 12.0)
assert mean_activity == 3.0
