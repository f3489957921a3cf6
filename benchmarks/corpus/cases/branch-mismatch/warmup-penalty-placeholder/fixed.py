import jax
import jax.numpy as jnp

WARMUP = 100


def smoothness(curve):
    roughness = jnp.sum(jnp.diff(curve) ** 2)
    return 0.5 * roughness, {"roughness": roughness}


def objective(curve, target, step):
    penalty, metrics = jax.lax.cond(step >= WARMUP, smoothness, lambda _: (0.0, {"roughness": 0.0}), curve)
    return jnp.sum((curve - target) ** 2) + penalty, metrics


evaluate = jax.jit(jax.value_and_grad(objective, has_aux=True))
curve, target = jnp.array([0.0, 2.0, 1.0]), jnp.ones(3)
(early, _), _ = evaluate(curve, target, 5)
(late, metrics), _ = evaluate(curve, target, 150)

assert float(early) == 2.0 and float(late) == 4.5
assert float(metrics["roughness"]) == 5.0
