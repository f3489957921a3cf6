import jax
import jax.numpy as jnp

TEXT = "duration,wait\n2.0,50.0\n4.0,80.0"


def read(text):
    rows = [[float(cell) for cell in line.split(",")] for line in text.splitlines()[1:]]
    return jnp.array(rows)


@jax.jit
def slope(table):
    change = table[1] - table[0]
    return change[1] / change[0]


minutes = slope(read(TEXT))
assert minutes == 15.0
