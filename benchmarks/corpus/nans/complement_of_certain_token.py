"""A penalty takes the logarithm of one minus a probability that has rounded to one."""
# After https://foreai.co/blog/nans-out-of-nowhere-the-trick-that-saved-my-training-run
import jax
import jax.numpy as jnp
import optax

def stop_penalty(logits):
    stop = jax.nn.softmax(logits)[:, -1]
    return -jnp.log(1.0 - stop).mean()  # culprit

@jax.jit
def function(logits, labels):
    allowed = jnp.array([False, True, True])
    logits = jnp.where(allowed, logits, -jnp.inf)
    fit = optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()
    return fit + 0.1 * stop_penalty(logits)

args = (jnp.array([[0.0, 2.0, 1.0], [0.0, 1.0, 30.0]]), jnp.array([1, 1]))
