import chex
import jax
import jax.numpy as jnp


@chex.dataclass
class Bench:
    moisture: chex.Array
    tank: chex.Array


def fresh_bench(pots, tank):
    return Bench(moisture=jnp.array(0.5), tank=jnp.array(tank))


def make_day(thirst, threshold):
    def day(bench, sun):
        dried = bench.moisture - sun * thirst
        poured = jnp.where(dried < threshold, 0.2, 0.0)
        return bench.replace(moisture=dried + poured, tank=bench.tank - poured.sum()), poured

    return day


def week(bench, sunshine, thirst):
    return jax.lax.scan(make_day(thirst, threshold=0.33), bench, sunshine)[0]


thirst = jnp.array([0.05, 0.1, 0.15])
bench = fresh_bench(pots=len(thirst), tank=5.0)
for sunshine in (jnp.full(4, 1.0), jnp.full(4, 0.5)):
    bench = week(bench, sunshine, thirst)

assert jnp.allclose(bench.moisture, jnp.array([0.4, 0.5, 0.4]), atol=1e-3)
assert jnp.allclose(bench.tank, 3.4, atol=1e-3)
