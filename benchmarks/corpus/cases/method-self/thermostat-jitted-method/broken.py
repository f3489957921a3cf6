import jax
import jax.numpy as jnp


class Thermostat:
    def __init__(self, setpoint, gain):
        self.setpoint = setpoint
        self.gain = gain

    @jax.jit
    def duty(self, rooms):
        return jnp.clip(self.gain * (self.setpoint - rooms), 0.0, 1.0)


rooms = jnp.array([15.0, 19.0, 23.0])
day = Thermostat(21.0, 0.25).duty(rooms)
night = Thermostat(17.0, 0.25).duty(rooms)

assert day.tolist() == [1.0, 0.5, 0.0]
assert night.tolist() == [0.5, 0.0, 0.0]
