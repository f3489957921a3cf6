import jax.numpy as jnp
from PIL import Image


def photograph():
    dish = Image.new("L", (8, 8), 0)
    dish.paste(255, (2, 2, 4, 6))
    return dish


def coverage(dish, box):
    photo = jnp.asarray(dish.crop(box))
    colonies = jnp.greater(photo, 128)
    return colonies.mean()


fraction = coverage(photograph(), box=(2, 2, 6, 6))
assert fraction == 0.5
