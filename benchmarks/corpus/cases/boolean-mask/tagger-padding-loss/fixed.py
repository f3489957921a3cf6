import jax
import jax.numpy as jnp
import optax

PAD = 0


def tagging_loss(logits, tags):
    per_token = optax.softmax_cross_entropy_with_integer_labels(logits, tags)
    real = tags != PAD
    return per_token.mean(where=real)


@jax.jit
def loss_and_grad(bias, batch):
    return jax.value_and_grad(lambda b: tagging_loss(batch["logits"] + b, batch["tags"]))(bias)


batch = {"logits": jnp.zeros((2, 3, 4)), "tags": jnp.array([[1, 2, 0], [3, 0, 0]])}
loss, grads = loss_and_grad(jnp.zeros(4), batch)
assert jnp.allclose(loss, jnp.log(4.0))
assert jnp.allclose(grads[0], 0.25)
