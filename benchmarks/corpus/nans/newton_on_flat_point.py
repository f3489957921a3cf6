"""Newton's iteration lands on a point where the slope is zero and divides by it."""
import jax
import jax.numpy as jnp

def curve(x):
    return x**3 - 3.0 * x + 7.0

def function(guess):
    def improve(state):
        x, count = state
        value, slope = jax.value_and_grad(curve)(x)
        step = value / slope  # culprit
        return x - step, count + 1

    def unfinished(state):
        return (jnp.abs(curve(state[0])) > 1e-4) & (state[1] < 20)

    return jax.lax.while_loop(unfinished, improve, (guess, 0))[0]

args = (jnp.array(2.0),)
