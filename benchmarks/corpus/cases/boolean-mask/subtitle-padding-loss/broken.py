import jax
import jax.numpy as jnp
import optax

PAD = 0


def token_loss(logits, targets):
    each = optax.softmax_cross_entropy_with_integer_labels(logits, targets)
    real = targets != PAD
    return each[real].mean()


class Bigram:
    def __init__(self, vocabulary):
        self.table = jnp.zeros((vocabulary, vocabulary))
        self._slopes = jax.jit(jax.grad(self.loss))

    @staticmethod
    def loss(table, lines):
        return token_loss(table[lines[:, :-1]], lines[:, 1:])

    def learn(self, lines, rate=1.0):
        self.table -= rate * self._slopes(self.table, lines)


lines = jnp.array([[1, 2, 3, 0], [2, 3, 0, 0]])
model = Bigram(vocabulary=4)
before = model.loss(model.table, lines)
for _ in range(5):
    model.learn(lines)

assert jnp.allclose(before, 1.3863, atol=1e-3)
assert jnp.allclose(model.loss(model.table, lines), 0.3769, atol=1e-3)
