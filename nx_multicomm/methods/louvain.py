"""The Louvain algorithm (Blondel et al. 2008), on any `Objective`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..network import Array, Network
from .modularity import Resolution
from .optimiser.moves import move_nodes
from .optimiser.objective import Objective, modularity_objective
from .optimiser.rows import INDEX

TOLERANCE = 0.001


def louvain(network: Network, rng: np.random.Generator, resolution: Resolution = 1.0) -> Array:
    """Labels 0..c-1 with high multiplex modularity. Ignores views."""
    *_, labels = louvain_levels(modularity_objective(network, resolution), rng)
    return labels


def louvain_levels(
    objective: Objective, rng: np.random.Generator, threshold: float = 1e-7
) -> Iterator[Array]:
    """Nested partitions, at least one, up to the first that gains no more than `threshold`."""
    node_of = np.arange(objective.n, dtype=INDEX)
    first = True
    if not objective.n:
        yield node_of.astype(np.intp)
    while objective.n:
        labels, count, gain = move_nodes(
            objective, np.arange(objective.n, dtype=INDEX), rng, TOLERANCE
        )
        node_of = labels.take(node_of)
        if first or count < objective.n:
            yield node_of.astype(np.intp)
        if gain <= threshold or count == objective.n:
            return
        objective, first = objective.contract(labels, count), False
