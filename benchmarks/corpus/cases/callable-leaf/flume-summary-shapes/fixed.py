import jax
import jax.numpy as jnp


def summarise(depths):
    surface = depths - depths.mean(axis=0)
    return {
        "surface": surface,
        "stats": {"rms": jnp.sqrt((surface**2).mean()), "peak": surface.max()},
    }


def allocate(function, spec, runs):
    shapes = jax.eval_shape(function, spec)
    return jax.tree.map(lambda s: jnp.zeros((runs, *s.shape), s.dtype), shapes)


store = allocate(summarise, jax.ShapeDtypeStruct((8, 2), jnp.float32), runs=5)
assert store["surface"].shape == (5, 8, 2)
assert store["stats"]["peak"].shape == (5,)
