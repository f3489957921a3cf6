import jax
import jax.numpy as jnp


class Gauge:
    def __init__(self, levels):
        self.levels = jnp.asarray(levels)

    def datum(self):
        return jnp.median(self.levels)

    def inputs(self, flood_margin):
        return {"levels": self.levels, "site": {"datum": self.datum, "margin": flood_margin}}


@jax.jit
def exceedance(inputs):
    site = inputs["site"]
    above = inputs["levels"] - site["datum"] - site["margin"]
    return jnp.maximum(above, 0.0).sum()


def survey(gauges, margin):
    totals = {}
    for name, gauge in gauges.items():
        totals[name] = exceedance(gauge.inputs(flood_margin=margin))
    return totals


totals = survey({"pier": Gauge([1.0, 2.0, 4.0]), "creek": Gauge([0.5, 0.7, 1.6])}, margin=0.5)

assert jnp.allclose(totals["pier"], 1.5, atol=1e-3)
assert jnp.allclose(totals["creek"], 0.4, atol=1e-3)
