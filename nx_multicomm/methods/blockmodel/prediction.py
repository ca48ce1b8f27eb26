"""How well a partition of a sample of the links predicts the other links."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.graph import SIGNS, Graph, kept_entries
from nx_multicomm.methods.modularity.rows import as_index
from nx_multicomm.runtime.kernels import kernel


class Prediction(NamedTuple):
    """Modularity on the links `seen` and on those `unseen`, and the latter's standard `error`.

    The null model keeps each link within its component, so that components prove nothing.
    """

    seen: float
    unseen: float
    error: float

    @property
    def significant(self) -> bool:
        return self.unseen > constants.SIGNIFICANT * self.error

    @property
    def evidence(self) -> float:
        """The log odds against chance, in nats."""
        return (max(self.unseen, 0) / self.error) ** 2 / 2

    @property
    def reliability(self) -> float:
        """The share of the modularity that carries over to unseen links."""
        return float(np.clip(self.unseen / self.seen, 0, 1)) if self.seen > 0 else 0.0

    @property
    def plausible(self) -> bool:
        """Significant, or on too few links to rule out that half of the modularity carries over."""
        claim = self.seen / 2
        against = claim * (claim / 2 - self.unseen) / self.error**2
        return self.significant or (claim > 0 and against < constants.BENEFIT_OF_DOUBT)


def predicted(graph: Graph, partitions: Mapping[int, Array]) -> Prediction:
    """The mean over `partitions`, which are labels by the seed of the sample that gave them."""
    each = [_predicted(graph, seed, labels) for seed, labels in partitions.items()]
    seen, unseen, error = np.mean(each, axis=0)
    return Prediction(seen, unseen, error / min(len(partitions), constants.FOLDS) ** 0.5)


def _predicted(graph: Graph, seed: int, labels: Array) -> tuple[float, float, float]:
    home = np.zeros(labels.max() + 1, np.intp)
    home[labels] = graph.components
    volumes, whole = graph.volumes(labels), graph.volumes(graph.components) + 1e-30
    shares = volumes / whole[:, home]
    expected = np.array([np.bincount(home, part, whole.shape[1]) for part in volumes * shares])
    reach = (graph.strengths / whole.T[graph.components] ** 0.5).astype(np.float32)
    sums, kept_pairs = np.zeros((*whole.T.shape, 6)), kept_entries(*graph.links[:2], seed)
    _add_pairs(*graph.links, kept_pairs, as_index(labels), graph.components, reach, sums)
    left, left_inside, kept, kept_inside, taken, taken_inside = sums.T
    # An unseen link cannot join a pair that a seen one joins.
    chance = np.clip((expected - taken_inside) / np.maximum(whole - taken, 1e-30), 0, 1)
    share = 1 / constants.FOLDS
    seen = SIGNS @ (kept_inside - expected * kept / whole).sum(axis=1) / (1 - share)
    unseen = SIGNS @ (left_inside - chance * left).sum(axis=1) / share
    binomial = (volumes * shares * (1 - shares)).sum(axis=1).clip(0)
    variance = 2 * binomial @ (graph.totals / (share * graph.counts + 1e-30))
    return seen - 1e-5, unseen, np.sqrt(variance + 1e-8)  # rounding is no evidence


@kernel
def _add_pairs(
    starts: Array,
    columns: Array,
    values: Array,
    kept: Array,
    labels: Array,
    components: Array,
    reach: Array,
    totals: Array,
) -> None:
    """Add the CSR entries to `totals[component, sign]`, in pairs: all, and inside communities.

    The pairs are the weight not `kept`, the weight kept, and the null model's weight,
    `reach[i] * reach[j]`, on the kept entries and the diagonal.
    """
    for node, own in enumerate(labels):
        sums = totals[components[node]]
        for sign in range(2):
            sums[sign, 4] += reach[node, sign] ** 2
            sums[sign, 5] += reach[node, sign] ** 2
        for entry in range(starts[node], starts[node + 1]):
            other, weight, side = columns[entry], abs(values[entry]), np.uint64(values[entry] < 0)
            same, place = labels[other] == own, 2 * kept[entry]
            chance = reach[node, side] * reach[other, side] * kept[entry]
            sums[side, place] += weight
            sums[side, place + 1] += weight * same
            sums[side, 4] += chance
            sums[side, 5] += chance * same
