import jax
import jax.numpy as jnp
import optax


@jax.tree_util.register_pytree_node_class
class Moments:
    def __init__(self, mean, variance, decay):
        self.mean, self.variance, self.decay = mean, variance, decay

    def tree_flatten(self):
        return (self.mean, self.variance), {}

    @classmethod
    def tree_unflatten(cls, aux, children):
        return cls(*children, **aux)


old = Moments(jnp.zeros(2), jnp.ones(2), decay=0.75)
new = Moments(jnp.full(2, 4.0), jnp.full(2, 5.0), decay=0.75)
blend = optax.incremental_update(new, old, step_size=1 - old.decay)
assert blend.mean.tolist() == [1.0, 1.0]
assert blend.decay == 0.75
