import jax
import jax.numpy as jnp

HEADER = "linewidth=1.0; detunings=-1.0,0.0,3.0"


def parse(header):
    fields = dict(part.strip().split("=") for part in header.split(";"))
    detunings = list(map(float, fields["detunings"].split(",")))
    return float(fields["linewidth"]), jnp.asarray(detunings)


def lorentzian(detuning, width):
    return 1.0 / (1.0 + (detuning / width) ** 2)


width, grid = parse(HEADER)
line = jax.vmap(lorentzian, (0, None))(grid, width)
assert jnp.allclose(line, jnp.array([0.5, 1.0, 0.1]))
