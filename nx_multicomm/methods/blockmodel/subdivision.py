"""Communities that one source divides further, though it says little about them as they are.

Two layers that split the nodes crosswise, or dislike within a circle of friends, make divisions
that the sum of the sources hides: the other sources' links across a division are noise to it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nx_multicomm.arrays.agreement import adjusted_rand
from nx_multicomm.arrays.labels import meet
from nx_multicomm.arrays.leaders import best_of_each
from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.graph import Graph, closed, kept_entries
from nx_multicomm.methods.blockmodel.sources import Sources
from nx_multicomm.methods.blockmodel.weights import Trial, Weighing, each_alone, trial


class Subdivision(NamedTuple):
    labels: Array
    stability: float
    by_dislike: bool


def subdivided(
    sources: Sources, weighing: Weighing, k: int | None, rng: np.random.Generator
) -> Subdivision | None:
    """The last trial's labels as layers of little weight divide them, if that helps to reach k."""
    last = weighing.last
    if (
        last is None
        or last.prediction.reliability < constants.CLEAR
        or (k and last.labels.max() >= k - 1)
    ):
        return None
    found = Subdivision(last.labels, 1.0, False)
    worth = np.abs(weighing.weights / sources.novelty)
    quiet = (worth < constants.MINOR * worth.max()) & ~sources.is_view
    for graph in each_alone(sources, sources.signs * quiet):
        first = _divided(graph, found.labels, trial(graph, rng))
        if first.max() > found.labels.max():
            second = _divided(graph, found.labels, trial(graph, rng))
            stability = min(found.stability, adjusted_rand(first, second))
            if stability > constants.CLEAR:
                found = Subdivision(first, stability, found.by_dislike or graph.signed)
    return found if found.labels.max() >= (k - 1 if k else last.labels.max() + 1) else None


def _divided(graph: Graph, labels: Array, own: Trial) -> Array:
    """`labels`, cut along `own` in each community where that predicts the unseen links well."""
    starts, columns, _ = graph.links
    cells = meet(labels, own.labels)
    rows = np.arange(graph.n).repeat(np.diff(starts))
    tested = ~kept_entries(starts, columns, next(iter(own.partitions))) & (
        labels[rows] == labels[columns]
    )
    rows, columns, count = rows[tested], columns[tested], labels.max() + 1
    ends = np.bincount(labels[rows], minlength=count) + 1e-9
    inside = np.bincount(labels[rows], cells[rows] == cells[columns], count) / ends
    chance = np.bincount(labels[rows], np.bincount(cells[rows])[cells[rows]], count) / ends**2
    excess, most = (chance - inside, chance) if graph.signed else (inside - chance, 1 - chance)
    error = np.sqrt(2 * np.abs(chance * (1 - chance)) / ends) + 1e-6
    clear = (excess > constants.SIGNIFICANT * error) & (excess > constants.CLEAR * most)
    # The other nodes, and those that the source hardly reaches, stay with the largest part.
    sizes = np.bincount(cells)[cells]
    largest = cells[best_of_each(labels, sizes, count)]
    placed = clear[labels] & (sizes > constants.SLIGHT * np.bincount(labels)[labels]) & (sizes > 1)
    return closed(np.where(placed, cells, largest[labels]))
