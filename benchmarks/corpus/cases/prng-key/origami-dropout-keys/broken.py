import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr


class Folder(eqx.Module):
    gain: jax.Array
    dropout: eqx.nn.Dropout

    def __call__(self, creases, *, key):
        return self.gain * self.dropout(creases, key=key)


@eqx.filter_jit
def augment(model, creases, key):
    return model(creases, key=key)


def variations(model, creases, count, seed):
    key = jr.PRNGKey(seed)
    results = []
    for _ in range(count):
        step_key = jr.split(key)
        results.append(augment(model, creases, step_key))
    return jnp.stack(results)


model = Folder(gain=jnp.array(1.5), dropout=eqx.nn.Dropout(p=0.5))
sheets = variations(model, jnp.ones(64), count=3, seed=4)

assert sheets.shape == (3, 64)
assert set(sheets.ravel().tolist()) == {0.0, 3.0}
assert not jnp.array_equal(sheets[0], sheets[1])
