import functools

import jax
import jax.numpy as jnp

CALLS = {}


def counted(fn):
    @functools.wraps(fn)
    def wrapper(*args, **kwargs):
        CALLS[fn.__name__] = CALLS.get(fn.__name__, 0) + 1
        fn(*args, **kwargs)
    return wrapper


@counted
def hull_drag(speeds, *, wetted_area):
    return 2.1 * wetted_area * speeds**2


def effort(speeds, legs):
    drag = hull_drag(speeds, wetted_area=1.5)
    work = jnp.dot(drag, legs)
    return 0.01 * work + jnp.sum(legs / speeds)


improve = jax.jit(lambda speeds, legs: speeds - 0.5 * jax.grad(effort)(speeds, legs))
legs = jnp.array([1.0, 2.0])
speeds = jnp.full(2, 2.0)
for _ in range(5):
    speeds = improve(speeds, legs)

assert jnp.allclose(speeds, jnp.array([2.2331, 2.3646]), atol=1e-3)
assert CALLS == {"hull_drag": 1}
