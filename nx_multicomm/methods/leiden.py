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

SHARPNESS, SHARP_TOLERANCE = 3.0, 0.2
# Shares of a start's quality: the late gain that shows its levels to be unreliable, and the gain
# from merging its communities that shows them to be arbitrary.
UNRELIABLE, ARBITRARY = 0.02, 0.02
MAX_CYCLES = 8
# Another cycle follows while single nodes gain this much after one; on a small graph, while
# anything does.
UNSETTLED_GAIN, SMALL_GRAPH_GAIN = 0.004, 1e-4


def leiden(network: Network, rng: np.random.Generator, resolution: Resolution = 1.0) -> Array:
    """Labels 0..c-1 of connected communities with high multiplex modularity. Ignores views."""
    return leiden_labels(modularity_objective(network, resolution), rng)


def leiden_labels(
    objective: Objective, rng: np.random.Generator, theta: float = 0.0, start: Array | None = None
) -> Array:
    """Labels 0..c-1 of connected communities, improved from `start` if it is given."""
    if not objective.n:
        return np.zeros(0, np.intp)
    labels = _start(objective, rng) if start is None else start.astype(INDEX)
    small = len(objective.links.columns) < SMALL
    for turn in range(MAX_CYCLES):
        settled = turn > 0 or start is None
        labels, gain, late_gain = cycle(
            objective, labels, rng, refining=True, settled=settled, theta=theta
        )
        if late_gain < UNSETTLED_GAIN and not (small and gain > SMALL_GRAPH_GAIN):
            break
    return connected_pieces(objective.links, labels).astype(np.intp)


def _start(objective: Objective, rng: np.random.Generator) -> Array:
    """A Louvain partition for Leiden to improve.

    Where links cluster little, the first levels are close to random, and Louvain joins real
    communities in a way that refinement cannot undo. A higher resolution prevents that. But if
    there are no real communities to find, it only leaves pieces that merge badly.
    """
    singletons, sharp = objective.singletons, objective.sharpened(SHARPNESS)
    labels, gain, late_gain = cycle(
        sharp, singletons, rng, refining=False, tolerance=SHARP_TOLERANCE
    )
    if late_gain > UNRELIABLE * gain:
        coarse = objective.contract(labels, int(labels.max()) + 1)
        if cycle(coarse, coarse.singletons, rng, refining=False).gain > ARBITRARY * gain:
            return cycle(objective, singletons, rng, refining=False).labels
    return labels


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
