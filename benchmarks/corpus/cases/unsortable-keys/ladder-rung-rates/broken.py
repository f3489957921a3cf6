import jax
import jax.numpy as jnp
import optax


def build(depth):
    layers = {index: jnp.full(2, 1.0 + index) for index in range(depth)}
    layers["head"] = jnp.ones(2)
    return {"layers": layers, "scale": jnp.array(1.0)}


def loss(params):
    return params["scale"] * sum(jnp.sum(w**2) for w in params["layers"].values())


params = build(depth=2)
optimiser = optax.sgd(0.25, momentum=0.9)
state = optimiser.init(params)
updates, state = optimiser.update(jax.grad(loss)(params), state)
assert updates["layers"]["head"].tolist() == [-0.5, -0.5]
