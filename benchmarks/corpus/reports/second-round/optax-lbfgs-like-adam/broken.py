import jax
import jax.numpy as jnp
import optax

def bowl(point):
    return jnp.sum((point["xy"] - 3.0) ** 2)

point = {"xy": jnp.zeros(2)}
solver = optax.lbfgs()
memory = solver.init(point)
height, slope = jax.value_and_grad(bowl)(point)
move, memory = solver.update(slope, memory)
assert bowl(optax.apply_updates(point, move)) < height
