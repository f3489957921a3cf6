from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax


class Machine(NamedTuple):
    credit: jax.Array
    stock: jax.Array


def insert(machine, amount):
    return machine._replace(credit=machine.credit + amount)


def vend(machine, amount):
    return Machine(machine.credit - amount, machine.stock - 1)


def refund(machine, amount):
    return machine._replace(credit=0)


HANDLERS = (insert, vend, refund)


@jax.jit
def handle(machine, button, amount):
    return lax.switch(button, HANDLERS, machine, amount)


machine = Machine(credit=jnp.zeros(()), stock=jnp.array(5))
for button, amount in [(0, 2.0), (1, 1.2), (2, 0.0), (0, 0.5)]:
    machine = handle(machine, button, amount)

assert jnp.allclose(machine.credit, 0.5, atol=1e-3)
assert machine.stock == 4
