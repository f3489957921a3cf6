import jax.numpy as jnp
from jax import grad, random


def langevin(key, x, potential, *, steps, dt):
    for _ in range(steps):
        key, noise_key = random.split(key)
        noise = random.normal(noise_key, x.shape)
        x = x - dt * grad(potential)(x) + jnp.sqrt(2 * dt) * noise
    return x


def well(x):
    return 0.5 * jnp.sum((x - 3.0) ** 2)


cloud = langevin(random.PRNGKey(4), jnp.zeros(400), well, steps=30, dt=0.2)
assert abs(cloud.mean() - 3.0) < 0.3
assert 0.8 < cloud.std() < 1.3
