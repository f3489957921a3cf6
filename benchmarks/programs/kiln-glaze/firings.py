import numpy as np

OXIDES = ["SiO2", "Al2O3", "CaO", "Na2O", "Fe2O3", "CuO", "CoO"]
LOG_ENTRIES = 9
TINT = np.random.default_rng(99).normal(scale=2.0, size=(len(OXIDES), 3))


def make_firings(n, seed):
    rng = np.random.default_rng(seed)
    recipe = rng.dirichlet(np.full(len(OXIDES), 2.0), size=n)
    peak = rng.uniform(0.7, 1.3, size=(n, 1))
    temperature = peak * np.sin(np.linspace(0.1, 3.0, LOG_ENTRIES))
    oxygen = rng.uniform(size=(n, LOG_ENTRIES))
    tiles = {
        "recipe": recipe,
        "schedule": np.stack([temperature, oxygen], axis=-1),
        "colour": peak * (recipe @ TINT),
        "crazed": recipe[:, OXIDES.index("Na2O")] > recipe[:, 0],
    }
    return {k: v.astype(np.float32) for k, v in tiles.items()}


def batches(tiles, size):
    for lo in range(0, len(tiles["recipe"]), size):
        yield {k: v[lo:lo + size] for k, v in tiles.items()}
