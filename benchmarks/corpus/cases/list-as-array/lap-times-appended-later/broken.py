import jax.numpy as jnp


class Stint:
    def __init__(self):
        self.laps = []

    def record(self, seconds):
        self.laps.append(seconds)

    def pace(self):
        laps = self.laps
        return jnp.mean(laps)


stint = Stint()
trend = []
for seconds in (90.0, 92.0, 97.0):
    stint.record(seconds)
    trend.append(float(stint.pace()))
assert trend == [90.0, 91.0, 93.0]
assert stint.laps == [90.0, 92.0, 97.0]
