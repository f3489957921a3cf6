import jax
import jax.numpy as jnp
import pydantic


class Saw(pydantic.BaseModel):
    kerf_metres: float = pydantic.Field(gt=0, lt=0.1)
    board_metres: float


def boards(diameters, saw):
    count = jax.jit(lambda d: jnp.floor(d / (saw.kerf_metres + saw.board_metres)))
    return count(diameters)


settings = {"kerf_metres": 0.005, "board_metres": 0.045}
counts = boards(jnp.array([0.32, 0.53]), Saw(**settings))
assert counts.tolist() == [6.0, 10.0]
