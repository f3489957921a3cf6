import numpy as np
import pandas as pd

N_SITES = 6
COVARIATES = ["intercept", "warmth", "moon", "wind"]


def field_season(n_nights, seed):
    rng = np.random.default_rng(seed)
    nights = pd.DataFrame({
        "site": np.arange(n_nights) % N_SITES,
        "warmth": rng.normal(14, 3, n_nights),
        "moon": rng.uniform(0, 1, n_nights),
        "wind": rng.gamma(2, 2, n_nights),
        "hours": rng.uniform(4, 8, n_nights),
    })
    habitat = rng.normal(0, 0.3, N_SITES)[nights.site]
    log_rate = 0.1 * nights.warmth - 0.9 * nights.moon - 0.12 * nights.wind + habitat
    return nights.assign(count=rng.poisson(nights.hours * np.exp(log_rate)))


def design(nights):
    weather = nights[COVARIATES[1:]]
    scaled = ((weather - weather.mean()) / weather.std()).assign(intercept=1.0)
    return dict(
        X=scaled[COVARIATES].to_numpy(np.float32),
        site=nights["site"].to_numpy(np.int32),
        hours=nights["hours"].to_numpy(np.float32),
        count=nights["count"].to_numpy(np.int32),
    )
