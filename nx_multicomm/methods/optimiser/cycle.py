"""One pass up through ever coarser graphs and back down, moving nodes at every level."""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

import numpy as np

from ...network import Array
from ...progress import progress
from .moves import move_nodes, refine
from .objective import Objective
from .rows import INDEX

# On the way up, a level need not settle: the way down returns to it with better communities.
ROUGH, FINE = 0.04, 0.01
# Graphs with fewer links take a millisecond, so nothing is left out to save time.
SMALL = 10_000


class Cycled(NamedTuple):
    """Labels without gaps, the gain in quality, and the part of it made on the way down."""

    labels: Array
    gain: float
    late_gain: float


def cycle(
    objective: Objective,
    labels: Array,
    rng: np.random.Generator,
    *,
    refining: bool,
    settled: bool = False,
    theta: float = 0.0,
    tolerance: float = ROUGH,
) -> Cycled:
    """Improve `labels`, in which no single node is worth moving if they are `settled`.

    The nodes of the next level are whole communities (Louvain) or, when `refining`, connected
    parts of them (Leiden). Parts of a graph without local clustering keep nearly all its links,
    so a large level is refined only if it has at most half the links of the last refined one.
    """
    levels = []
    rising_gain, refine_up_to = 0.0, np.inf
    for depth in progress(count(), "Optimising levels"):
        links = len(objective.links.columns)
        groups, size, waiting = labels, int(labels.max()) + 1, np.zeros(objective.n, np.uint8)
        if depth or not settled:
            groups, size, gain, waiting = move_nodes(
                objective, labels, rng, FINE if links < SMALL else tolerance
            )
            labels, rising_gain = groups, rising_gain + gain
        if refining and links <= refine_up_to:
            groups, size = refine(objective, labels, rng, theta)
            refine_up_to = max(links / 2, SMALL)
        if size == objective.n:
            break
        levels.append((objective, groups, waiting, rising_gain))
        coarse = np.empty(size, INDEX)
        coarse[groups] = labels
        objective, labels = objective.contract(groups, size), coarse

    late_gain = 0.0
    while levels:
        objective, groups, waiting, gain_so_far = levels.pop()
        changed = rising_gain + late_gain > gain_so_far
        labels = labels.take(groups)
        if changed or waiting.any():
            fine = 0.0 if len(objective.links.columns) < SMALL else FINE
            moved = move_nodes(objective, labels, rng, fine, None if changed else waiting)
            labels, late_gain = moved.labels, late_gain + moved.gain
    return Cycled(labels, rising_gain + late_gain, late_gain)
