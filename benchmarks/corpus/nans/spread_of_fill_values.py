"""A file's huge fill value is left in the data, and the standard deviation overflows."""
# After https://github.com/jax-ml/jax/issues/37993
import jax
import jax.numpy as jnp

def summarise(station):
    centre = jnp.median(station)
    spread = jnp.std(station)  # culprit
    return {"low": centre - spread, "high": centre + spread}

function = jax.vmap(summarise)
args = (jnp.array([[12.0, 14.0, 13.0, 15.0], [11.0, 1e36, 12.0, 10.0]]),)
