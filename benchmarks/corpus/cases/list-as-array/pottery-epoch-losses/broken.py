import jax
import jax.numpy as jnp


class Plateau:
    def __init__(self, window, target):
        self.window, self.target = window, target
        self.losses = []

    def reached(self, loss):
        self.losses.append(loss)
        if len(self.losses) < self.window:
            return False
        recent = self.losses[-self.window :]
        return bool(jnp.mean(recent) < self.target)


@jax.value_and_grad
def shrinkage_error(factor, wet, fired):
    return jnp.mean((factor * wet - fired) ** 2)


def calibrate(wet, fired, stopper):
    factor = 1.0
    for epoch in range(50):
        loss, slope = shrinkage_error(factor, wet, fired)
        factor -= 0.1 * slope
        if stopper.reached(loss):
            break
    return factor, epoch


wet = jnp.array([1.0, 2.0])
factor, epoch = calibrate(wet, 0.88 * wet, stopper=Plateau(window=3, target=1e-3))

assert jnp.allclose(factor, 0.8837, atol=1e-3)
assert epoch == 4
