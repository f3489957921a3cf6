"""Orb webs as spring networks: a fly lands on one junction and the whole web sags."""
from typing import NamedTuple

import numpy as np


class Web(NamedTuple):
    nodes: np.ndarray  # (junctions, node_features)
    edges: np.ndarray  # (threads, edge_features), each thread in both directions
    senders: np.ndarray
    receivers: np.ndarray


def weave(spokes, rings):
    threads = []
    for ring in range(rings):
        for spoke in range(spokes):
            here = 1 + ring * spokes + spoke
            threads.append((here, max(here - spokes, 0), 1))
            threads.append((here, 1 + ring * spokes + (spoke + 1) % spokes, 0))
    return np.array(threads).T


def sample_web(cfg, rng):
    a, b, radial = weave(cfg["spokes"], cfg["rings"])
    n = 1 + cfg["spokes"] * cfg["rings"]
    tension = np.where(radial, 2.0, 0.6) * rng.uniform(0.8, 1.2, len(a))
    anchored = np.arange(n) >= n - cfg["spokes"]
    coupling = np.zeros((n, n))
    coupling[a, b] = coupling[b, a] = tension
    stiffness = np.diag(coupling.sum(1) + 3.0 * anchored) - coupling
    fly = rng.integers(1, n - cfg["spokes"])
    sag = 4.0 * np.linalg.solve(stiffness, np.eye(n)[fly])
    nodes = np.stack([sag, anchored, np.arange(n) == 0], axis=-1)
    edges = np.stack([tension, radial], axis=-1)
    web = Web(
        nodes=nodes.astype(np.float32),
        edges=np.concatenate([edges, edges]).astype(np.float32),
        senders=np.concatenate([a, b]),
        receivers=np.concatenate([b, a]),
    )
    return web, fly


def sample_batch(cfg, count, rng):
    webs, flies = zip(*(sample_web(cfg, rng) for _ in range(count)))
    batch = Web(*(np.stack(column) for column in zip(*webs)))
    return batch, np.array(flies)
