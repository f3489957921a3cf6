import jax
import jax.numpy as jnp
import jax.random as jr


class KeyStream:
    def __init__(self, seed):
        self.key = jr.key(seed)

    def __call__(self):
        self.key, fresh = jr.split(self.key)
        return fresh


keys = KeyStream(3)


@jax.jit
def bounce(velocity):
    angle = jr.uniform(keys(), maxval=2 * jnp.pi)
    return 0.9 * jnp.linalg.norm(velocity) * jnp.array([jnp.cos(angle), jnp.sin(angle)])


def play_ball(bumpers):
    velocity = jr.permutation(keys(), jnp.array([3.0, 4.0]))
    path = []
    for _ in range(bumpers):
        velocity = bounce(velocity)
        path.append(velocity / jnp.linalg.norm(velocity))
    return jnp.linalg.norm(velocity), path


games = [play_ball(bumpers) for bumpers in (2, 3)]

assert jnp.allclose(games[1][0], 3.645, atol=1e-3)
assert not jnp.allclose(games[1][1][0], games[1][1][1])
