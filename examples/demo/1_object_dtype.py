import jax
import numpy as np

table = np.array([["north", 1.5, 2.0], ["south", 0.5, 4.0]], dtype=object)
plots = {"sides": table[:, 1:], "price": 10.0}


@jax.jit
def worth(plots):
    return plots["price"] * plots["sides"].prod(axis=1)


print(worth(plots))
