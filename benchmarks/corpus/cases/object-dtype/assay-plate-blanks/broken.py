import jax
import numpy as np
import pandas as pd


def load_plate():
    table = pd.DataFrame({"dose": [0.0, 1.0, 2.0, 4.0], "od": [0.1, 0.6, "OVER", 2.1]})
    table = table[table["od"] != "OVER"]
    wells = {"dose": table["dose"].to_numpy(), "absorbance": table["od"].to_numpy()}
    return {"wells": wells, "blank": 0.1}


@jax.jit
def sensitivity(plate):
    signal = plate["wells"]["absorbance"] - plate["blank"]
    dose = plate["wells"]["dose"]
    return dose @ signal / (dose @ dose)


plate = load_plate()
resident = jax.device_put(plate)
assert np.isclose(sensitivity(resident), 0.5)
