import jax
import jax.numpy as jnp


class Building:
    def __init__(self, floors):
        self.waiting = {str(floor): jnp.zeros(()) for floor in range(1, floors + 1)}
        self.waiting["lobby"] = jnp.zeros(())

    def morning_rush(self, arrivals):
        self.waiting["lobby"] += arrivals

    def minute(self, background):
        self.waiting = serve(self.waiting, background=background)


@jax.jit
def serve(waiting, background):
    return {stop: 0.5 * queue + background for stop, queue in waiting.items()}


def simulate(building, arrivals):
    for count in arrivals:
        building.morning_rush(count)
        building.minute(background=0.2)
    return sum(building.waiting.values())


tower = Building(floors=3)
queued = simulate(tower, arrivals=[8.0, 12.0, 4.0])

assert jnp.allclose(queued, 7.4, atol=1e-3)
assert jnp.allclose(tower.waiting["lobby"], 6.35, atol=1e-3)
