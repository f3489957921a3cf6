from dataclasses import dataclass


@dataclass(frozen=True)
class TrainerConfig:
    train_cells: int = 21
    valid_cells: int = 10
    cycles: int = 5
    hidden_dim: int = 14
    quantiles: tuple[float, ...] = (0.1, 0.5, 0.9)
    batch_size: int = 7
    peak_lr: float = 0.02
    ema_decay: float = 0.5
    seed: int = 23

    @property
    def total_steps(self) -> int:
        return self.train_cells // self.batch_size
