import jax.numpy as jnp
from flax import nnx


def summarise(residual):
    rmse = jnp.sqrt(jnp.mean(residual**2))
    return {"rmse": rmse.item(), "worst": jnp.abs(residual).max()}


@nnx.jit
def evaluate(model, batch):
    redshift = model(batch["colours"])[:, 0]
    return summarise(redshift - batch["z"])


model = nnx.Linear(3, 1, kernel_init=nnx.initializers.ones, rngs=nnx.Rngs(0))
metrics = evaluate(model, {"colours": jnp.ones((4, 3)), "z": jnp.ones(4)})
assert abs(float(metrics["rmse"]) - 2.0) < 1e-6
