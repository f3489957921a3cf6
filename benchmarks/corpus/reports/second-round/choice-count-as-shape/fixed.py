import jax
import jax.numpy as jnp

def deal(key, deck, hand_size):
    return jax.random.choice(key, deck, (hand_size,), replace=False)

deck = jnp.arange(52)
hand = deal(jax.random.key(3), deck, 5)
assert hand.shape == (5,)
assert len(set(hand.tolist())) == 5
