import jax

@jax.jit
def shipping(weight):
    heavy = weight > 10.0
    return jax.lax.cond(heavy, weight * 2.0, weight + 1.0)

parcels = (4.0, 12.0)
fees = [float(shipping(w)) for w in parcels]
assert fees == [5.0, 24.0]
