"""Many rounds of message passing with no normalisation make the activations overflow."""
# After https://github.com/cvignac/SMP/issues/3
import jax
import jax.numpy as jnp

def function(links, features):
    def exchange(_, features):
        gathered = links @ features  # culprit
        return jax.nn.relu(gathered)

    features = jax.lax.fori_loop(0, 40, exchange, features)
    return jax.nn.log_softmax(features.mean(0))

args = (jnp.ones((16, 16)), jnp.linspace(0.1, 1.0, 48).reshape(16, 3))
