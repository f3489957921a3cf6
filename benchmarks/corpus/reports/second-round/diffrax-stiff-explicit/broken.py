import diffrax
import jax.numpy as jnp

def relax(t, amounts, rates):
    return -rates * (amounts - 1.0)

method = diffrax.Tsit5()
solution = diffrax.diffeqsolve(
    diffrax.ODETerm(relax), method, 0.0, 10.0, 1e-6, jnp.zeros(2), args=jnp.array([1.0, 1e6]),
    stepsize_controller=diffrax.PIDController(rtol=1e-3, atol=1e-4), max_steps=2000,
)
assert jnp.allclose(solution.ys[-1], 1.0, atol=1e-2)
