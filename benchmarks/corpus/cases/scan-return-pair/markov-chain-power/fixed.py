import jax
import jax.numpy as jnp


class Chain:
    def __init__(self, leak):
        self.leak = leak

    def propagate(self, belief, transition):
        return (1 - self.leak) * belief @ transition + self.leak / belief.size, None

    def run(self, belief, transitions):
        belief, _ = jax.lax.scan(f=self.propagate, init=belief, xs=transitions)
        return belief


shift = jnp.roll(jnp.eye(3), 1, axis=1)
belief = jax.jit(Chain(leak=0.0).run)(jnp.array([1.0, 0.0, 0.0]), jnp.stack([shift, shift]))
assert belief.tolist() == [0.0, 0.0, 1.0]
