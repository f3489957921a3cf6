import equinox as eqx
import jax
import jax.numpy as jnp
import optax


class Dive(eqx.Module):
    drag: jax.Array

    def __call__(self, seconds):
        return jnp.tanh(self.drag * seconds) / self.drag


def summarise(**values):
    return {name: value for name, value in values.items()}


@eqx.filter_jit
def train_step(model, state, seconds, speeds):
    loss, grads = eqx.filter_value_and_grad(lambda m: jnp.mean((m(seconds) - speeds) ** 2))(model)
    updates, state = tx.update(grads, state)
    return eqx.apply_updates(model, updates), state, summarise(loss=loss, slope=grads.drag)


tx = optax.sgd(0.05)
model = Dive(drag=jnp.array(0.8))
state = tx.init(model)
history = []
for _ in range(4):
    model, state, metrics = train_step(model, state, jnp.array([1.0, 3.0]), jnp.array([0.9, 1.8]))
    history.append(metrics)

assert jnp.allclose(history[-1]["loss"], 0.0724, atol=1e-3)
