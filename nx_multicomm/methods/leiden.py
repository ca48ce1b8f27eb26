"""The Leiden algorithm (Traag, Waltman and van Eck 2019), on any `Objective`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..network import Array, Network
from .modularity import Resolution
from .optimiser.moves import move_nodes, refine
from .optimiser.objective import Objective, modularity_objective
from .optimiser.rows import INDEX

TOLERANCE = 0.02


def leiden(network: Network, rng: np.random.Generator, resolution: Resolution = 1.0) -> Array:
    """Labels 0..c-1 of connected communities with high multiplex modularity. Ignores views."""
    *_, labels = leiden_levels(modularity_objective(network, resolution), rng)
    return labels


def leiden_levels(
    objective: Objective, rng: np.random.Generator, theta: float = 0.0, start: Array | None = None
) -> Iterator[Array]:
    """Nested partitions of rising quality, at least one; the last is the answer."""
    labels = np.arange(objective.n, dtype=INDEX) if start is None else start
    for _ in range(2):
        levels = _iterate(objective, labels, rng, theta)
        labels = levels[-1]
    for labels in levels:
        yield labels.astype(np.intp)


def _iterate(
    objective: Objective, labels: Array, rng: np.random.Generator, theta: float
) -> list[Array]:
    node_of = np.arange(objective.n, dtype=INDEX)
    levels = []
    while objective.n:
        labels, _, _ = move_nodes(objective, labels, rng, TOLERANCE)
        parts, count = refine(objective, labels, rng, theta)
        if count == objective.n:
            break
        node_of = parts.take(node_of)
        levels.append(node_of)
        coarse = np.empty(count, INDEX)
        coarse[parts] = labels
        objective, labels = objective.contract(parts, count), coarse
    return levels or [node_of]
