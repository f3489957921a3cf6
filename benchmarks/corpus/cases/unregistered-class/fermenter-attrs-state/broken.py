import attrs
from jax import lax


@attrs.define
class Broth:
    sugar: float
    ethanol: float


def sweet(carry):
    return carry["vessel"].sugar > 1.0


def hour(carry):
    broth = carry["vessel"]
    eaten = broth.sugar / 2
    return {"vessel": Broth(broth.sugar - eaten, broth.ethanol + eaten / 2), "hours": carry["hours"] + 1}


end = lax.while_loop(sweet, hour, {"vessel": Broth(8.0, 0.0), "hours": 0})
assert end["hours"] == 3
assert end["vessel"].ethanol == 3.5
