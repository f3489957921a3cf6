import numpy as np
from jax import lax


def make_batches():
    pixels = np.arange(12.0).reshape(3, 2, 2)
    sheets = np.array(["K001", "K002", "K003"])
    return {"pixels": pixels, "meta": {"exposure": np.array([1.0, 2.0, 4.0])}}


def accumulate(total, batch):
    brightness = batch["pixels"].mean() / batch["meta"]["exposure"]
    return total + brightness, brightness


batches = make_batches()
total, each = lax.scan(accumulate, init=0.0, xs=batches)
assert np.allclose(each, [1.5, 2.75, 2.375])
assert np.isclose(total, 6.625)
