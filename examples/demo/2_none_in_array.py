import jax.numpy as jnp


def spread(sample):
    jnp.std(sample)


samples = [jnp.array([1.0, 3.0]), jnp.array([2.0, 2.0])]
print(jnp.stack([spread(sample) for sample in samples]))
