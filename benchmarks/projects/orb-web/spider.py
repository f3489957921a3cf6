import equinox as eqx
import jax

from layers import ThreadPass


class Spider(eqx.Module):
    """Scores each junction of one web as the place where the fly is."""

    encode: eqx.nn.Linear
    passing: ThreadPass
    readout: eqx.nn.Linear
    rounds: int

    def __init__(self, cfg, key):
        k_in, k_pass, k_out = jax.random.split(key, 3)
        self.encode = eqx.nn.Linear(cfg["node_features"], cfg["hidden"], key=k_in)
        self.passing = ThreadPass(cfg, k_pass)
        self.readout = eqx.nn.Linear(cfg["hidden"], "scalar", key=k_out)
        self.rounds = cfg["rounds"]

    def __call__(self, web):
        h = jax.vmap(self.encode)(web.nodes)

        def one_round(h, _):
            return self.passing(h, web), None

        h, _ = jax.lax.scan(one_round, h, None, length=self.rounds)
        return jax.vmap(self.readout)(h)
