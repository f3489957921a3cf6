"""The learning rate is so high that the squared error overflows within a few steps."""
# After https://github.com/gurkirt/FPN.pytorch1.0/issues/7
import jax
import jax.numpy as jnp
import optax

rule = optax.sgd(1.0)

def loss(slope, x, y):
    residual = slope * x - y
    squares = residual**2  # culprit
    return squares.sum()

def function(slope, x, y):
    def train(carry, _):
        slope, state = carry
        value, grad = jax.value_and_grad(loss)(slope, x, y)
        step, state = rule.update(grad, state)
        return (optax.apply_updates(slope, step), state), value

    return jax.lax.scan(train, (slope, rule.init(slope)), None, length=8)[1]

args = (jnp.array(0.0), jnp.array([10.0, 20.0, 30.0]), jnp.array([21.0, 39.0, 61.0]))
