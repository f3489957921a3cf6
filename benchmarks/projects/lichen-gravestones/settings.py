from ml_collections import ConfigDict


def get_config():
    config = ConfigDict()
    config.seed = 3

    config.survey = ConfigDict()
    config.survey.seed = 11
    config.survey.num_yards = 5
    config.survey.stones_per_yard = 6
    config.survey.covariates = ("shade", "limestone")

    config.prior = ConfigDict()
    config.prior.rate_loc = -0.9
    config.prior.rate_scale = 0.5
    config.prior.effect_scale = (0.3, 0.3)

    config.sampler = ConfigDict()
    config.sampler.num_chains = 2
    config.sampler.num_draws = 120
    config.sampler.burn_in = 40
    config.sampler.step_size = 0.012
    config.sampler.leapfrog_steps = 12

    config.wall = ConfigDict()
    config.wall.yard = 2
    config.wall.diameter = 55.0
    config.wall.exposure = (0.5, 0.0)
    config.wall.age_range = (40.0, 400.0)
    config.wall.grid_size = 50
    return config
