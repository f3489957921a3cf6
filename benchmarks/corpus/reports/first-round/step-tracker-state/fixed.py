import haiku as hk
import jax
import jax.numpy as jnp

def tracker(steps):
    stride = hk.get_parameter("stride", (), init=hk.initializers.Constant(0.5))
    metres = hk.get_state("metres", (), init=jnp.zeros) + stride * steps.sum()
    hk.set_state("metres", metres)
    return metres


net = hk.without_apply_rng(hk.transform_with_state(tracker))
steps = jnp.array([100.0, 300.0])
params, _ = net.init(jax.random.key(0), steps)
state = {"~": {"metres": jnp.array(1000.0)}}
walked, state = net.apply(params, state, steps)
assert float(walked) == 1200.0
