import flax.linen as nn
import jax
import jax.numpy as jnp
feet = jnp.array([[24.0, 9.0], [27.0, 10.0], [22.0, 8.0]])
sizer = nn.Dense(1, kernel_init=nn.initializers.ones)
variables = sizer.init(jax.random.key(0), feet)


def recommend(measurements):
    return jnp.round(sizer(measurements)[:, 0] + 5.0)


sizes = recommend(feet)
assert sizes.tolist() == [38.0, 42.0, 35.0]
