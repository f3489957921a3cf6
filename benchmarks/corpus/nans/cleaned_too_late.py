"""nan_to_num hides a division by the zero frequency from the value but not from the gradient."""
# After https://github.com/jax-ml/jax/issues/8247
import jax
import jax.numpy as jnp

def pink_power(level, frequencies):
    spectrum = level / frequencies  # culprit
    spectrum = jnp.nan_to_num(spectrum, posinf=0.0)
    return spectrum.sum()

function = jax.jit(jax.value_and_grad(pink_power))
args = (jnp.array(3.0), jnp.arange(5.0))
