import jax.numpy as jnp


def library_size(counts):
    return counts.sum(axis=1)


def normalise(spliced, unspliced):
    depth = library_size(spliced + unspliced)
    mature = spliced / depth
    nascent = unspliced / depth
    return nascent - mature


spliced = jnp.array([[1.0, 2.0, 1.0], [4.0, 0.0, 0.0]])
unspliced = jnp.array([[3.0, 0.0, 1.0], [4.0, 4.0, 4.0]])
velocity = normalise(spliced, unspliced)
assert velocity.tolist() == [[0.25, -0.25, 0.0], [0.0, 0.25, 0.25]]
