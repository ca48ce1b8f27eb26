"""The unsupervised fit as a map for asking: communities, pieces of them, and a hub for each."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_multicomm.methods.hubs import best_of_each
from nx_multicomm.network import Array

LEAST_PIECE = 3


class Regions:
    """`pieces` cut the communities `labels` along the seams where they may really be two.

    `weight` is how far a node speaks for its community: 1 in its more typical half, else 1/2.
    `suspects` are the pieces worth a question, most separate first.
    """

    def __init__(self, adjacency: sp.csr_array, labels: Array, membership: Any, finer: Array) -> None:
        self.labels, self.membership = labels, membership
        self.count = int(labels.max()) + 1
        codes, self.pieces = np.unique(finer.astype(np.int64) * self.count + labels, return_inverse=True)
        self.owners = codes % self.count
        degree = adjacency.sum(axis=1)
        in_community, in_piece = (_weight_inside(adjacency, of) for of in (labels, self.pieces))
        self.typicality = in_community / (degree + degree.mean())
        self.hubs = best_of_each(labels, self.typicality, self.count)
        self.piece_hubs = best_of_each(self.pieces, in_piece / (degree + degree.mean()), len(codes))

        sizes = np.bincount(labels)
        middles = np.lexsort((self.typicality, labels))[np.cumsum(sizes) - (sizes + 1) // 2]
        self.weight = np.where(self.typicality >= 0.999 * self.typicality[middles][labels], 1, 0.5)

        inside, volume = np.bincount(self.pieces, in_piece), np.bincount(self.pieces, in_community)
        chance = volume / (np.bincount(self.owners, volume)[self.owners] + 1e-30)
        cohesion = (inside / (volume + degree.mean()) - chance) / np.maximum(1 - chance, 1e-9)
        order = np.argsort(-cohesion, kind="stable")
        self.suspects = order[((np.bincount(self.pieces) >= LEAST_PIECE) & (cohesion > 0))[order]]


def _weight_inside(adjacency: sp.csr_array, labels: Array) -> Array:
    rows = np.repeat(np.arange(len(labels)), np.diff(adjacency.indptr))
    inside = adjacency.data * (labels[rows] == labels[adjacency.indices])
    return np.bincount(rows, inside, len(labels))
