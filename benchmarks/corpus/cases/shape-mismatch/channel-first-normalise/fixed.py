import dataclasses
import jax
import jax.numpy as jnp


@dataclasses.dataclass
class Centre:
    mean: jax.Array

    def __call__(self, images):
        return images - self.mean[:, None, None]


def compose(*stages):
    def pipeline(images):
        for stage in stages:
            images = stage(images)
        return images

    return jax.jit(pipeline)


prepare = compose(lambda x: x / 255.0, Centre(jnp.array([0.5, 0.25, 1.0])))
batch = prepare(jnp.full((2, 3, 4, 5), 255.0))
assert jnp.allclose(batch[0, :, 0, 0], jnp.array([0.5, 0.75, 0.0]), atol=1e-6)
