"""The Louvain algorithm (Blondel et al. 2008), on any `Objective`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np

from ..network import Array, Network
from .modularity import Resolution
from .optimiser.cycle import cycle
from .optimiser.moves import move_nodes
from .optimiser.objective import Objective, modularity_objective

# A level of the dendrogram is final, so it has to settle.
LEVEL_TOLERANCE = 0.001


def louvain(network: Network, rng: np.random.Generator, resolution: Resolution = 1.0) -> Array:
    """Labels 0..c-1 with high multiplex modularity. Ignores views."""
    objective = modularity_objective(network, resolution)
    if not objective.n:
        return np.zeros(0, np.intp)
    return cycle(objective, objective.singletons, rng, refining=False).labels.astype(np.intp)


def louvain_levels(
    objective: Objective, rng: np.random.Generator, threshold: float = 1e-7
) -> Iterator[Array]:
    """Nested partitions, at least one, up to the first that gains no more than `threshold`."""
    node_of = objective.singletons
    if not objective.n:
        yield node_of.astype(np.intp)
        return
    for level in count():
        labels, size, gain, _ = move_nodes(objective, objective.singletons, rng, LEVEL_TOLERANCE)
        node_of = labels.take(node_of)
        if level == 0 or size < objective.n:
            yield node_of.astype(np.intp)
        if gain <= threshold or size == objective.n:
            return
        objective = objective.contract(labels, size)
