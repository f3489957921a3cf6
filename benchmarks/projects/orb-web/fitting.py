import equinox as eqx
import jax
import jax.numpy as jnp
import optax


def make_optimiser(cfg):
    return optax.chain(
        optax.clip_by_global_norm(cfg["clip"]),
        optax.adam(cfg["lr"]),
    )


def strike_loss(model, webs, flies):
    logits = jax.vmap(model)(webs)
    nll = optax.softmax_cross_entropy_with_integer_labels(logits, flies)
    return nll.mean()


@eqx.filter_jit
def step(model, opt_state, optimiser, webs, flies):
    loss, grads = eqx.filter_value_and_grad(strike_loss)(model, webs, flies)
    updates, opt_state = optimiser.update(grads, opt_state)
    return eqx.apply_updates(model, updates), opt_state, loss


def fit(model, cfg, webs, flies):
    optimiser = make_optimiser(cfg)
    opt_state = optimiser.init(eqx.filter(model, eqx.is_array))
    history = []
    for _ in range(cfg["steps"]):
        model, opt_state, loss = step(model, opt_state, optimiser, webs, flies)
        history.append(float(loss))
    return model, history


@eqx.filter_jit
def score(model, webs, flies):
    belief = jax.nn.softmax(jax.vmap(model)(webs))
    on_fly = jnp.take_along_axis(belief, flies[:, None], axis=1)
    return jnp.mean(belief.argmax(axis=1) == flies), on_fly.mean()
