import jax

from cells import CellDataset
from configuration import TrainerConfig
from trainer import Trainer

jax.config.update("jax_disable_most_optimizations", True)


def main() -> None:
    config = TrainerConfig()
    train_set = CellDataset.simulate(config.train_cells, config.cycles, seed=config.seed)
    valid_set = CellDataset.simulate(config.valid_cells, config.cycles, seed=config.seed + 1)

    trainer = Trainer(config, num_features=train_set.num_features)
    print(f"parameters: {trainer.num_parameters}")
    trainer.fit(train_set)
    print("history:", [round(loss, 4) for loss in trainer.history])
    for key, value in trainer.evaluate(valid_set).items():
        print(f"{key}: {value:.4f}")


if __name__ == "__main__":
    main()
