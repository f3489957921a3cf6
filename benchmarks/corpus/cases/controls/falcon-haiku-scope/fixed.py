import haiku as hk
import jax
import jax.numpy as jnp


def forward(dive):
    return hk.Linear(1, w_init=jnp.ones, name="speed_head")(dive)


model = hk.without_apply_rng(hk.transform(forward))
dive = jnp.array([[1.0, 2.0]])
params = model.init(jax.random.key(0), dive)
assert model.apply(params, dive).tolist() == [[3.0]]
