import equinox as eqx
import jax
import jax.numpy as jnp

net = eqx.nn.Linear(1, 1, key=jax.random.key(0))


def temperature(x, net):
    return net(jnp.atleast_1d(x**2))


def residual(net, xs):
    curvature = jax.vmap(jax.grad(jax.grad(temperature)), in_axes=(0, None))
    return curvature(xs, net)


values = eqx.filter_jit(residual)(net, jnp.linspace(0.0, 1.0, 4))
assert values.shape == (4,)
assert jnp.allclose(values, 2 * net.weight[0, 0])
