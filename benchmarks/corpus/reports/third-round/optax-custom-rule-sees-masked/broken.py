import jax
import jax.numpy as jnp
import optax

def payoff(players):
    return players["row"] * players["column"]

def peek(grads, players):
    ahead = jax.grad(payoff)(players)
    return {**grads, "row": -0.1 * ahead["row"]}

start = {"row": jnp.array(1.0), "column": jnp.array(2.0)}
rules = {"peek": optax.stateless(peek), "plain": optax.sgd(0.1)}
both = optax.multi_transform(rules, {"row": "peek", "column": "plain"})
moves, _ = both.update(jax.grad(payoff)(start), both.init(start), start)
assert jnp.allclose(moves["row"], -0.2)
