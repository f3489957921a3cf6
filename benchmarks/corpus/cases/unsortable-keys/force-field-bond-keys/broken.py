import dataclasses

import jax
import jax.numpy as jnp


@dataclasses.dataclass(frozen=True)
class Bond:
    first: str
    second: str


STRETCH = [(Bond("C", "H"), 1.0), (Bond("C", "C"), 2.0), (Bond("C", "H"), 3.0)]


def strain(stiffness):
    return sum(0.5 * stiffness[bond] * extension**2 for bond, extension in STRETCH)


stiffness = {Bond("C", "H"): jnp.array(3.0), Bond("C", "C"): jnp.array(2.0)}
slopes = jax.jacrev(strain)(stiffness)
assert slopes[Bond("C", "H")] == 5.0
