import jax.numpy as jnp
import optax


def halved(inner):
    def update(updates, state, params=None):
        updates, state = inner.update(updates, state)
        return updates / 2, state

    return optax.GradientTransformation(inner.init, update)


optimizer = halved(optax.chain(optax.add_decayed_weights(1.0), optax.sgd(1.0)))
tension = jnp.array([4.0, 8.0])
change, _ = optimizer.update(jnp.zeros(2), optimizer.init(tension), tension)

assert change.tolist() == [-2.0, -4.0]
