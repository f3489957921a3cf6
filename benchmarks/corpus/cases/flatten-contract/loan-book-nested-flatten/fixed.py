import dataclasses

import jax
import jax.numpy as jnp


@dataclasses.dataclass
class Loan:
    principal: jax.Array
    rate: float


def flatten_loan(loan):
    return (loan.principal, loan.rate), None


def unflatten_loan(layout, values):
    return Loan(*values)


jax.tree_util.register_pytree_node(Loan, flatten_loan, unflatten_loan)


def owed_after_two_years(loan):
    return loan.principal * (1 + loan.rate) ** 2


book = Loan(jnp.array([100.0, 200.0, 400.0]), 0.5)
owed = jax.vmap(owed_after_two_years, in_axes=(Loan(0, None),))(book)

assert jnp.allclose(owed, jnp.array([225.0, 450.0, 900.0]))
