from dataclasses import dataclass

import jax
import jax.numpy as jnp
import optax


@dataclass(frozen=True, order=True)
class Element:
    symbol: str
    density: float


COPPER, TIN = Element("Cu", 8.96), Element("Sn", 7.27)


def density_error(logits, target):
    weights = {element: jnp.exp(logit) for element, logit in logits.items()}
    density = sum(element.density * weight for element, weight in weights.items())
    return (density / sum(weights.values()) - target) ** 2


class Foundry:
    def __init__(self, elements):
        self.logits = {element: jnp.zeros(()) for element in elements}
        self.tx = optax.adam(0.1)
        self.state = self.tx.init(self.logits)

    def adjust(self, target):
        updates, self.state = self.tx.update(jax.grad(density_error)(self.logits, target), self.state)
        self.logits = optax.apply_updates(self.logits, updates)


foundry = Foundry([COPPER, TIN])
for _ in range(4):
    foundry.adjust(target=8.7)

assert jnp.allclose(foundry.logits[COPPER], 0.3918, atol=1e-3)
