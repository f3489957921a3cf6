from typing import NamedTuple

import jax


class Tank(NamedTuple):
    site: str
    number: int


UPPER, LOWER = Tank("ridge", 1), Tank("valley", 1)


def drain(state):
    state[UPPER] -= 25.0
    state[LOWER] += 25.0
    state["minutes"] += 1
    return state


start = {UPPER: 100.0, LOWER: 10.0, "minutes": 0}
end = jax.lax.while_loop(lambda state: state[UPPER] > state[LOWER], drain, start)

assert float(end[UPPER]) == 50.0 and float(end[LOWER]) == 60.0
assert int(end["minutes"]) == 2
