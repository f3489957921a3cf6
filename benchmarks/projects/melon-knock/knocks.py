"""Synthetic knuckle knocks on watermelons. Riper flesh rings lower and dies faster."""
import numpy as np

GRADES = ("unripe", "ripe", "mealy")
RING_HZ = np.array([520.0, 330.0, 170.0])
DECAY_PER_S = np.array([25.0, 40.0, 70.0])


def record(n, audio, rng):
    grade = rng.permutation(np.arange(n) % len(GRADES))
    mass = rng.uniform(4.0, 7.0, n)
    t = np.arange(audio.clip_len) / audio.sample_rate
    pitch = RING_HZ[grade] * (5.5 / mass) ** (1 / 3)
    ring = np.sin(2 * np.pi * pitch[:, None] * t) * np.exp(-DECAY_PER_S[grade][:, None] * t)
    wave = ring + 0.1 * rng.standard_normal(ring.shape)
    return {
        "wave": wave.astype(np.float32),
        "mass": mass.astype(np.float32),
        "grade": grade.astype(np.int32),
    }


def batches(data, batch_size, rng):
    order = rng.permutation(len(data["grade"]))
    for start in range(0, len(order), batch_size):
        rows = order[start:start + batch_size]
        yield {name: column[rows] for name, column in data.items()}
