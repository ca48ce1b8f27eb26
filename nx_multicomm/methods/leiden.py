"""The Leiden algorithm (Traag, Waltman and van Eck 2019), on any `Objective`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..network import Array, Network
from .modularity import Resolution
from .optimiser.cycle import SMALL, cycle
from .optimiser.moves import refine
from .optimiser.objective import Objective, modularity_objective
from .optimiser.pieces import connected_pieces
from .optimiser.rows import INDEX

# Communities that merge early cannot be parted again, so the start is made at a higher resolution.
START_SHARPNESS = 3.0
MAX_CYCLES = 8
# A large graph gets another cycle only while single nodes still gain this much after one.
UNSETTLED_GAIN = 0.01


def leiden(network: Network, rng: np.random.Generator, resolution: Resolution = 1.0) -> Array:
    """Labels 0..c-1 of connected communities with high multiplex modularity. Ignores views."""
    return leiden_labels(modularity_objective(network, resolution), rng)


def leiden_labels(
    objective: Objective, rng: np.random.Generator, theta: float = 0.0, start: Array | None = None
) -> Array:
    """Labels 0..c-1 of connected communities, improved from `start` if it is given."""
    if not objective.n:
        return np.zeros(0, np.intp)
    if start is None:
        sharp = objective.sharpened(START_SHARPNESS)
        labels = cycle(sharp, objective.singletons, rng, refining=False).labels
    else:
        labels = start.astype(INDEX)
    small = len(objective.links.columns) < SMALL
    for turn in range(MAX_CYCLES):
        settled = turn > 0 or (start is None and not small)
        labels, gain, late_gain = cycle(
            objective, labels, rng, refining=True, settled=settled, theta=theta
        )
        if turn and not gain if small else late_gain < UNSETTLED_GAIN:
            break
    return connected_pieces(objective.links, labels).astype(np.intp)


def leiden_levels(
    objective: Objective, rng: np.random.Generator, theta: float = 0.0
) -> Iterator[Array]:
    """Nested partitions into connected communities, of rising quality, up to `leiden_labels`."""
    answer = leiden_labels(objective, rng, theta)
    bounds, node_of = answer.astype(INDEX), objective.singletons
    while objective.n:
        parts, count = refine(objective, bounds, rng, theta)
        if count in (objective.n, answer.max() + 1):
            break
        coarse = np.empty(count, INDEX)
        coarse[parts] = bounds
        objective, bounds, node_of = objective.contract(parts, count), coarse, parts.take(node_of)
        if objective.quality(objective.singletons) >= objective.quality(bounds):
            break
        yield node_of.astype(np.intp)
    yield answer
