import equinox as eqx
import jax
import jax.numpy as jnp


def misfit(net, phase, height):
    return jnp.mean((jax.vmap(net)(phase) - height) ** 2)


def calibrate(net, phase, height, epochs):
    weights, rest = eqx.partition(net, eqx.is_array)

    def epoch(weights, _):
        net = eqx.combine(weights, rest)
        error, slope = eqx.filter_value_and_grad(misfit)(net, phase, height)
        net = eqx.apply_updates(net, jax.tree.map(lambda g: -0.1 * g, slope))
        return eqx.filter(net, eqx.is_array), error

    weights, errors = jax.lax.scan(epoch, weights, length=epochs)
    return eqx.combine(weights, rest), errors


phase = jnp.linspace(-1.0, 1.0, 12)[:, None]
height = 1.5 + 0.5 * phase
start = eqx.nn.MLP(1, 1, 8, 1, activation=jnp.tanh, key=jax.random.key(3))
net, errors = calibrate(start, phase, height, 60)

assert errors.shape == (60,) and float(errors[-1]) < 0.05 * float(errors[0])
assert float(misfit(net, phase, height)) < 0.05
