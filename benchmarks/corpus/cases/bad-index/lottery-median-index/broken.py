import jax
import jax.numpy as jnp


def middle_of(values):
    ordered = jnp.sort(values)
    middle = len(ordered) / 2
    return ordered[middle]


class RobustScaler:
    def fit(self, takings):
        self.centre = middle_of(takings)
        self.spread = middle_of(jnp.abs(takings - self.centre))
        return self

    def transform(self, takings):
        return (takings - self.centre) / self.spread


@jax.jit
def oddness(takings):
    return RobustScaler().fit(takings).transform(takings)


def audit(kiosks):
    return {name: jnp.abs(oddness(jnp.array(days))).max() for name, days in kiosks.items()}


worst = audit({"station": [10.0, 12.0, 11.0, 30.0, 9.0], "market": [5.0, 7.0, 6.0]})

assert jnp.allclose(worst["station"], 19.0, atol=1e-3)
assert jnp.allclose(worst["market"], 1.0, atol=1e-3)
