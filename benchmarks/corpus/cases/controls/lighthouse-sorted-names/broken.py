import jax
import jax.numpy as jnp


def lamp_names(lamps):
    names = list(lamps)
    return names.sort(reverse=True)


@jax.jit
def beam_table(lamps):
    rows = []
    for name in lamp_names(lamps):
        rows.append(lamps[name] * 2.0)
    return jnp.stack(rows)


table = beam_table({"aft": jnp.array(1.0), "fore": jnp.array(3.0)})
assert table.tolist() == [6.0, 2.0]
