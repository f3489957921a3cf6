from dataclasses import dataclass, field


@dataclass(frozen=True)
class AudioConfig:
    sample_rate: int = 2000
    clip_len: int = 144
    frame_len: int = 32
    hop: int = 16
    n_fft: int = 32
    n_bands: int = 8


@dataclass(frozen=True)
class ModelConfig:
    channels: int = 6
    heads: int = 2
    dropout: float = 0.1
    n_grades: int = 3


@dataclass(frozen=True)
class Config:
    audio: AudioConfig = field(default_factory=AudioConfig)
    model: ModelConfig = field(default_factory=ModelConfig)
    n_train: int = 48
    n_test: int = 24
    batch_size: int = 12
    epochs: int = 5
    lr: float = 2e-2
    weight_decay: float = 1e-3
    seed: int = 3
