"""How well each node's links agree with its community."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.network import Array
from nx_multicomm.runtime.kernels import kernel


def cohesion(graph: sp.csr_array, labels: Array) -> tuple[Array, Array]:
    """The share of a node's links that stay in its community: plain, and shrunk if few."""
    inside, degree = _strengths(graph.indptr, graph.indices, graph.data, labels.astype(np.int32))
    return inside / (degree + 1e-30), inside / (degree + (degree.mean() or 1))


def prevalence(marked: Array, rows: Array, typical: Array) -> float:
    """The share of all nodes that are like the `marked` ones of the answered nodes `rows`.

    Questions favour untypical nodes, so each answer stands for the nodes closest to it in
    typicality. The heaviest marked answer is left out: one alone is no sign.
    """
    if not marked.any():
        return 0.0
    rank = np.argsort(np.argsort(typical, kind="stable"))[rows] / len(typical)
    order = np.argsort(rank)
    borders = np.concatenate([[0], (rank[order][1:] + rank[order][:-1]) / 2, [1]])
    weights = np.diff(borders)[marked[order]]
    return float(weights.sum() - weights.max())


@kernel
def _strengths(starts: Array, columns: Array, weights: Array, labels: Array) -> tuple[Array, Array]:
    """By row of the CSR matrix `starts`, `columns`, `weights`: the sum within `labels`, and all."""
    inside, degree = np.zeros(len(labels)), np.zeros(len(labels))
    for node in range(len(labels)):
        own, within, total = labels[node], 0.0, 0.0
        for entry in range(starts[node], starts[node + 1]):
            within += weights[entry] * (labels[columns[entry]] == own)
            total += weights[entry]
        inside[node], degree[node] = within, total
    return inside, degree
