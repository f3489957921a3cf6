import jax.numpy as jnp


def held_out_error(weights, fold):
    held_out = weights[fold]
    others = jnp.delete(weights, fold, axis=0)
    return jnp.abs(held_out - others.mean()).mean()


def cross_validate(weights):
    scores = []
    for fold in range(len(weights)):
        scores.append(held_out_error(weights, fold))
    return jnp.mean(scores)


apple_grams = jnp.array([[100.0, 100.0], [130.0, 130.0], [160.0, 160.0]])
error = cross_validate(apple_grams)

assert abs(float(error) - 30.0) < 1e-4
