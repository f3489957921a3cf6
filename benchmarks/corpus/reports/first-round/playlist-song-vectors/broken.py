from typing import Optional

import flax.linen as nn
import jax
import jax.numpy as jnp

class Playlist(nn.Module):
    table: Optional[nn.Embed] = None

    def setup(self):
        if self.table is None:
            self.table = nn.Embed(10, 3, embedding_init=nn.initializers.ones)

    def __call__(self, songs):
        return self.table(songs).sum(axis=0)


songs = jnp.array([1, 4, 7, 2])
model = Playlist()
mood = model.apply(model.init(jax.random.key(0), songs), songs)
assert mood.tolist() == [4.0, 4.0, 4.0]
