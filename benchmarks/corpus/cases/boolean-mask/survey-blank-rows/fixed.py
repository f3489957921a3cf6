import jax
import jax.numpy as jnp


@jax.jit
def mean_answers(answers):
    blank = ~answers.any(axis=1)
    weights = jnp.ones(answers.shape[0])
    weights = jnp.where(blank, 0.0, weights)
    return weights @ answers / weights.sum()


answers = jnp.array(
    [[4.0, 2.0, 5.0], [0.0, 0.0, 0.0], [2.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
)
means = mean_answers(answers)

assert jnp.allclose(means, jnp.array([3.0, 1.0, 3.0]))
