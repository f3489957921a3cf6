import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr


class Probe(eqx.Module):
    readout: eqx.nn.Linear

    def __call__(self, embedding):
        return jax.nn.log_softmax(self.readout(embedding))


@eqx.filter_jit
def class_probabilities(probe, embeddings):
    return jnp.exp(jax.vmap(probe)(embeddings))


probe = Probe(eqx.nn.Linear(5, 3, key=jr.key(0)))
probs = class_probabilities(probe, jr.normal(jr.key(1), (8, 5)))
assert probs.shape == (8, 3)
assert jnp.allclose(probs.sum(-1), 1.0)
