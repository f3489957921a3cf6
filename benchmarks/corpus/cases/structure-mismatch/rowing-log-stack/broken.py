import jax
import jax.numpy as jnp


@jax.jit
def stroke(speed, force):
    return speed + 0.01 * force - 0.1 * speed**2


class Race:
    def __init__(self, sprint_from):
        self.sprint_from = sprint_from
        self.records = []

    def row(self, strokes):
        speed = jnp.zeros(())
        for index in range(strokes):
            extra = 40.0 * (index >= self.sprint_from)
            speed = stroke(speed, 100.0 + extra)
            record = {"speed": speed}
            if extra:
                record["sprint"] = jnp.array(extra)
            self.records.append(record)

    def table(self):
        return jax.tree.map(lambda *column: jnp.stack(column), *self.records)


race = Race(sprint_from=2)
race.row(strokes=4)
table = race.table()

assert jnp.allclose(table["speed"], jnp.array([1.0, 1.9, 2.939, 3.4752]), atol=1e-3)
assert jnp.allclose(table["sprint"], jnp.array([0.0, 0.0, 40.0, 40.0]), atol=1e-3)
