import haiku as hk
import jax
import jax.numpy as jnp


@jax.custom_vjp
def reverse(x, strength):
    return x


def reverse_fwd(x, strength):
    return x, strength


def reverse_bwd(strength, g):
    return (-strength * g,)


reverse.defvjp(fwd=reverse_fwd, bwd=reverse_bwd)


@hk.transform
def domain_score(x):
    features = hk.Linear(2, name="encoder")(x)
    return reverse(features, 0.5).sum()


params = domain_score.init(jax.random.key(0), jnp.ones((1, 3)))
grads = jax.grad(domain_score.apply)(params, None, jnp.ones((1, 3)))
assert jnp.allclose(grads["encoder"]["w"], -0.5)
