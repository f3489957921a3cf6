import jax
import jax.numpy as jnp

stream = jax.random.key(11)


def next_key():
    global stream
    stream, fresh = jax.random.split(stream)
    return fresh


@jax.jit
def roll_damage(key, bonus):
    return jax.random.randint(key, (20,), 1, 7) + bonus


first = roll_damage(next_key(), 2)
second = roll_damage(next_key(), 2)
turn_order = jax.random.permutation(next_key(), 4)

assert int(first.min()) >= 3 and int(first.max()) <= 8
assert not jnp.array_equal(first, second)
assert sorted(turn_order.tolist()) == [0, 1, 2, 3]
