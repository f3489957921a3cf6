import jax
import jax.numpy as jnp


class Ride:
    def __init__(self, hill):
        self.hill = hill

    def charge_after(self, throttle, minutes):
        def minute(_, charge):
            return charge - 0.05 * (throttle**2 + self.hill) * charge

        return jax.lax.fori_loop(0, minutes, minute, 1.0)


def make_planner(ride, reserve):
    def regret(throttle, minutes):
        return (ride.charge_after(throttle, minutes) - reserve) ** 2

    @jax.jit
    def plan(throttle, minutes):
        return throttle - 2.0 * jax.grad(regret)(throttle, minutes)

    return plan


plan = make_planner(Ride(hill=0.3), reserve=0.4)
throttle = 0.8
for minutes in (10, 10, 12):
    throttle = plan(throttle, minutes=minutes)

assert jnp.allclose(throttle, 1.0634, atol=1e-3)
