"""Which nodes to ask about: those whose answers most lower the variance where it matters."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.labels import one_hot
from nx_multicomm.arrays.leaders import best_of_each
from nx_multicomm.arrays.network import Array
from nx_multicomm.linalg.dense import repeatable_blas, times
from nx_multicomm.methods.guided.regression import NOISE, Regression
from nx_multicomm.supervision.model import Belief, Constraints
from nx_multicomm.supervision.questions import representatives

# Questions are chosen from, and for, a sample of this many nodes.
CANDIDATES = 2_000
# The odds for a node's community rise by this much per standard deviation by which its score leads.
CONFIDENCE = 10
# The variance of a node's scores that no other node shares.
NUGGET = 0.05


def most_informative(regression: Regression, lead: Array, lots: Array) -> Iterator[int]:
    """Nodes in greedy order of risk[j] sum_i risk[i] C[i, j]^2 / (C[j, j] + NOISE).

    C is the posterior covariance of the scores, as if the nodes before had been answered. A node's
    risk of being wrong comes from its `lead`, which is infinite if it is known. `lots` holds a
    uniform random number for each node.
    """
    rows, stands_for = _priority_sample(_risk(lead, NUGGET), lots)
    points = times(regression.points[rows], regression.ridge.root)
    risk = _risk(lead[rows], np.einsum("ij,ij->i", points, points)).astype(np.float32)
    weight = risk * stands_for
    with repeatable_blas():
        weighted = points @ (points.T @ (weight[:, None] * points))
    waiting = np.ones(len(rows), dtype=bool)
    while waiting.any():
        variance = np.einsum("ij,ij->i", points, points) + NOISE
        gain = risk * np.einsum("ij,ij->i", weighted, points) / variance
        best = np.where(waiting, gain, -np.inf).argmax()
        waiting[best] = False
        yield int(rows[best])
        # Potter's square root update, points <- points (I - step x x^T), keeps C = points points^T.
        x, step = points[best].copy(), 1 / (variance[best] + (NOISE * variance[best]) ** 0.5)
        along = step * np.einsum("ij,j->i", points, x)
        points -= np.outer(along, x)
        weighted -= np.outer(along * (2 - step * (x @ x)), weighted[best])
        weighted -= np.outer(step * np.einsum("ij,j->i", weighted, x), x)


def similar_hubs(
    belief: Belief, constraints: Constraints, graph: sp.csr_array
) -> list[tuple[int, int]]:
    """The hubs of communities that may be one, closest first.

    A community is compared with its closest. One that holds only answered nodes may be no more
    than a stray, and is compared with every community that it links to.
    """
    labels = belief.fit.labels
    hubs, members = representatives(belief, constraints), one_hot(labels)
    between = sp.coo_array(members.T @ (graph @ members))
    (first, second), volume = between.coords, between.sum(axis=1)
    closeness = (first != second) * between.data / np.sqrt(volume[first] * volume[second] + 1e-30)
    worth = np.isin(np.arange(between.nnz), best_of_each(first, closeness, len(volume)))
    worth |= np.bincount(labels, constraints.group < 0)[first] == 0
    order = np.flatnonzero(worth)[np.argsort(-closeness[worth], kind="stable")]
    return [(hubs[a], hubs[b]) for a, b in zip(first[order], second[order], strict=True)]


def _risk(lead: Array, variance: Array | float) -> Array:
    """It falls slowly, so that a large group which rests on one answer is asked about again."""
    return 1 / (2 + CONFIDENCE * lead / np.sqrt(variance + NUGGET))


def _priority_sample(weight: Array, lots: Array) -> tuple[Array, Array]:
    """Rows drawn in proportion to `weight`, and the number of rows that each stands for."""
    priority = weight / lots
    cut = np.partition(priority, -CANDIDATES)[-CANDIDATES] if len(lots) > CANDIDATES else 0
    rows = np.flatnonzero(priority > cut)
    return rows, np.maximum(cut / weight[rows], 1).astype(np.float32)
