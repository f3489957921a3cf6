import haiku as hk
import jax
import jax.numpy as jnp

class Tagger(hk.Module):
    def __call__(self, clip):
        return jax.nn.softmax(hk.Linear(4, w_init=jnp.zeros)(clip))


tagger = Tagger()
net = hk.without_apply_rng(hk.transform(lambda clip: tagger(clip)))
clips = jnp.ones((2, 6))
params = net.init(jax.random.key(0), clips)
species = net.apply(params, clips)
assert species.shape == (2, 4)
assert jnp.allclose(species, 0.25)
