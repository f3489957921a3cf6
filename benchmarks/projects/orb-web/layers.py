import equinox as eqx
import jax
import jax.numpy as jnp


class ThreadPass(eqx.Module):
    """One round of messages along the silk, and a gated update of each junction."""

    message: eqx.nn.MLP
    update: eqx.nn.GRUCell

    def __init__(self, cfg, key):
        k_message, k_update = jax.random.split(key)
        pair_size = cfg["hidden"] + cfg["edge_features"]
        self.message = eqx.nn.MLP(pair_size, cfg["message"], cfg["message"], 1, activation=jax.nn.tanh, key=k_message)
        self.update = eqx.nn.GRUCell(cfg["message"], cfg["hidden"], key=k_update)

    def __call__(self, h, web):
        stretch = h[web.senders] - h[web.receivers]
        pairs = jnp.concatenate([stretch, web.edges], axis=-1)
        messages = jax.vmap(self.message)(pairs)
        inbox = jax.ops.segment_sum(messages, web.receivers, num_segments=h.shape[0])
        return jax.vmap(self.update)(inbox, h)
