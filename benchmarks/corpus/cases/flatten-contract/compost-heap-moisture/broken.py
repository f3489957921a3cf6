import jax
import jax.numpy as jnp
from jax import lax


class Heap:
    def __init__(self, carbon, heat, moisture):
        self.carbon = carbon
        self.heat = heat
        self.moisture = moisture


def flatten_heap(heap):
    return (heap.carbon, heap.heat), ()


def unflatten_heap(_, children):
    return Heap(*children)


jax.tree_util.register_pytree_node(Heap, flatten_heap, unflatten_heap)


def one_day(_, heap):
    burnt = 0.1 * heap.carbon * heap.moisture
    return Heap(heap.carbon - burnt, 0.9 * heap.heat + 5.0 * burnt, 0.95 * heap.moisture)


def turn_weekly(heap, weeks):
    for _ in range(weeks):
        heap = lax.fori_loop(0, 7, one_day, heap)
        heap.moisture = jnp.float32(0.6)
    return heap


heap = turn_weekly(Heap(10.0, 20.0, 0.6), weeks=2)

assert jnp.allclose(heap.carbon, 4.754, atol=1e-3)
assert jnp.allclose(heap.heat, 17.5005, atol=1e-3)
