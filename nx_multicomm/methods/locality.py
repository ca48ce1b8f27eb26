"""A node order that keeps linked nodes close in memory."""

from __future__ import annotations

import numpy as np

from ..network import Array, Network
from .optimiser.moves import move_nodes
from .optimiser.objective import modularity_objective

LEVELS = 4
TOLERANCE = 0.3


def locality_order(network: Network) -> Array:
    """The nodes, sorted by a few rough Louvain levels, so that sparse products stay in cache.

    The same network always gives the same order. Views are ignored.
    """
    objective = modularity_objective(network)
    rng = np.random.default_rng(0)
    levels: list[Array] = []
    while objective.n and len(levels) < LEVELS:
        labels, count, *_ = move_nodes(objective, objective.singletons, rng, TOLERANCE)
        levels.append(labels)
        objective = objective.contract(labels, count)
    order = np.arange(objective.n)
    for labels in reversed(levels):
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        order = np.argsort(rank[labels], kind="stable")
    return order
