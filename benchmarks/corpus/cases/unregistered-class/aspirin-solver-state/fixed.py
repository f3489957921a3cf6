import dataclasses

import diffrax
import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Compartments:
    gut: jax.Array
    blood: jax.Array


def kinetics(t, body, rates):
    absorbed = rates["uptake"] * body.gut
    return Compartments(gut=-absorbed, blood=absorbed - rates["clearance"] * body.blood)


def advance(body, hours, rates):
    term = diffrax.ODETerm(kinetics)
    solution = diffrax.diffeqsolve(term, diffrax.Euler(), 0.0, hours, 0.25, y0=body, args=rates)
    return jax.tree.map(lambda path: path[-1], solution.ys)


def regimen(doses, rates):
    body = Compartments(gut=jnp.zeros(()), blood=jnp.zeros(()))
    for dose in doses:
        body = advance(dataclasses.replace(body, gut=body.gut + dose), 2.0, rates)
    return body


body = regimen([3.0, 1.5], rates={"uptake": 1.0, "clearance": 0.2})

assert jnp.allclose(body.blood, 2.6691, atol=1e-3)
