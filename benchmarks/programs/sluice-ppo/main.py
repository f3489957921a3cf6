import jax
import numpy as np

from ppo import make_train

jax.config.update("jax_disable_most_optimizations", True)

if __name__ == "__main__":
    config = {
        "LR": 1e-2,
        "NUM_ENVS": 6,
        "NUM_STEPS": 7,
        "NUM_UPDATES": 2,
        "NUM_MINIBATCHES": 2,
        "HIDDEN": 12,
        "GAMMA": 0.97,
        "GAE_LAMBDA": 0.9,
        "CLIP_EPS": 0.2,
        "VF_COEF": 0.5,
        "ENT_COEF": 0.01,
    }
    horizon = (config["NUM_UPDATES"], config["NUM_STEPS"], config["NUM_ENVS"])
    rainfall = np.random.default_rng(0).exponential(0.06, size=horizon)
    train_jit = jax.jit(make_train(config))
    metrics = jax.device_get(train_jit(jax.random.PRNGKey(30), rainfall))
    for i in range(config["NUM_UPDATES"]):
        print("update", i, {k: round(float(v[i]), 3) for k, v in metrics.items()})
