import jax
import jax.numpy as jnp

SITES = ["weir", None, "estuary", "weir"]


@jax.jit
def totals(sightings):
    by_site = {}
    for site, count in zip(SITES, sightings):
        by_site[site] = by_site.get(site, 0) + count
    return {"by_site": by_site, "all": sightings.sum()}


report = totals(jnp.array([2, 1, 4, 3]))
assert report["by_site"]["weir"] == 5
assert report["all"] == 10
