import jax
import jax.numpy as jnp


@jax.jit
def mean_answers(answers):
    blank = ~answers.any(axis=1)
    weights = jnp.ones(answers.shape[0])
    weights = weights.at[jnp.where(blank)].set(0.0)
    return weights @ answers / weights.sum()


answers = jnp.array(
    [[4.0, 2.0, 5.0], [0.0, 0.0, 0.0], [2.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
)
means = mean_answers(answers)

assert jnp.allclose(means, jnp.array([3.0, 1.0, 3.0]))
