import haiku as hk
import jax
import jax.numpy as jnp


class Grader(hk.Module):
    def __init__(self, output_size, gain):
        super().__init__()
        self.output_size = output_size
        self.gain = gain

    def __call__(self, nuts):
        return self.gain * hk.Linear(self.output_size, w_init=jnp.ones)(nuts)


model = hk.transform(lambda nuts: Grader(1)(nuts))
nuts = jnp.array([[1.0, 2.0]])
params = model.init(jax.random.key(0), nuts)
assert model.apply(params, None, nuts).tolist() == [[6.0]]
