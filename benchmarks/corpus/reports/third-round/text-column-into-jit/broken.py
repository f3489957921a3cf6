import jax
import numpy as np

@jax.jit
def daily_total(doses):
    return doses.sum()

line = "1.5,2.0,0.5"
doses = np.array(line.split(","))
assert daily_total(doses) == 4.0
