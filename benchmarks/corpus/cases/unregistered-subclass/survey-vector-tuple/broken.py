import jax
import jax.numpy as jnp


class Offset(tuple):
    def length(self):
        return jnp.sqrt(sum(part**2 for part in self))


def traverse(legs):
    return sum(leg.length() for leg in legs)


legs = [Offset((3.0, 4.0)), Offset((0.0, 2.0))]
errors = [Offset((1.0, 0.0)), Offset((0.0, 0.5))]
distance, drift = jax.jvp(traverse, (legs,), (errors,))
assert jnp.isclose(distance, 7.0)
assert jnp.isclose(drift, 1.1)
