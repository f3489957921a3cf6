import diffrax
import equinox as eqx
import jax
import jax.numpy as jnp
import optax

class Decay(eqx.Module):
    rate: jax.Array
    controller: diffrax.PIDController

decay = Decay(jnp.array(0.5), diffrax.PIDController(rtol=1e-3, atol=1e-5))
slow = optax.MultiSteps(optax.adamw(0.1), 3)
progress = slow.init(eqx.filter(decay, eqx.is_array))
grads = eqx.filter_grad(lambda m: (m.rate - 1.0) ** 2)(decay)
steps, progress = slow.update(grads, progress, decay)
assert progress.mini_step == 1
