"""The links of every source on one list of node pairs, so that a weighted sum takes one pass."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel.graph import kept_entries
from nx_multicomm.methods.modularity.rows import as_index
from nx_multicomm.runtime.kernels import kernel


class SourceTally(NamedTuple):
    """By source: the `weight` counted, the part of it `inside` communities, and that by `chance`.

    `dispersion` is the number of a node's links that say as much as one independent link would:
    1 + rho (d - 1), where rho is the correlation of two of its d links being inside (Kish 1965).
    """

    weight: Array
    inside: Array
    chance: Array
    dispersion: Array


class Links:
    """Symmetric matrices of positive weights. Memory grows with their entries alone.

    `totals` is each one's weight, and `linked` the number of its nodes that have links.
    """

    def __init__(self, n: int, matrices: Iterable[sp.csr_array]) -> None:
        nodes, degrees, columns, values = [], [], [], []
        for matrix in matrices:
            degree = np.diff(matrix.indptr)
            nodes.append(np.flatnonzero(degree).astype(np.int32))
            degrees.append(degree[nodes[-1]])
            columns.append(matrix.indices.astype(np.int32, copy=False))
            values.append(matrix.data)
        self.n, self.linked = n, np.array([len(own) for own in nodes])
        self.totals = np.array([own.sum(dtype=np.float64) for own in values])
        # A run is the links of one node in one source.
        self._owners, self._runs = np.concatenate(nodes), np.concatenate([[0], *degrees]).cumsum()
        pairs = np.concatenate(columns)
        self._starts, union = np.zeros(n + 1, np.int32), np.empty_like(pairs)
        order = np.argsort(self._owners, kind="stable")
        _unite(self._owners, self._runs, order, as_index(pairs), self._starts, as_index(union))
        self._columns = union[: self._starts[-1]]
        offsets = np.cumsum([0, *map(len, values)]).astype(np.int32)
        shape = len(values), len(self._columns)
        self._by_source = sp.csr_array((np.concatenate(values), pairs, offsets), shape)

    def fused(self, weights: Array) -> sp.csr_array:
        """The sum of the sources times `weights`, in float32, with columns in no order."""
        values = self._by_source.T @ weights.astype(np.float32)
        graph = sp.csr_array((values, self._columns, self._starts), (self.n, self.n))
        if not values.all():
            graph = graph.copy()
            graph.eliminate_zeros()
        return graph

    def tally(self, labels: Array, strengths: Array, sample: int | None) -> SourceTally:
        """Count the links that the `sample` leaves out, or all. The dispersion is from all.

        By chance, a link ends at a node with the probability in `strengths`, unless the source
        links that pair in the sample.
        """
        skipped = np.zeros(len(self._columns), bool)
        if sample is not None:
            skipped = kept_entries(self._starts, self._columns, sample)
        sums, shares = np.zeros((len(self.totals), 6)), np.bincount(labels, strengths)
        runs = np.append(0, self.linked.cumsum()), self._runs, self._owners
        entries = as_index(self._by_source.indices), self._by_source.data, as_index(self._columns)
        _tally(*runs, *entries, as_index(labels), strengths, shares, skipped, sums)
        weight, inside, chance, pairs, covariance, variance = sums.T
        excess = np.clip(covariance / (variance / self.totals + 0.01), 0, np.maximum(pairs, 0))
        return SourceTally(weight, inside, chance, 1 + excess / self.totals)

    def cosines(self) -> sp.csr_array:
        """The cosine between each two sources' matrices, over the first pairs if there are many."""
        rows = self._by_source[:, : 2**17]
        products = sp.csr_array(rows @ rows.T)
        scales = sp.diags_array(1 / np.sqrt(np.maximum(products.diagonal(), 1e-30)))
        return scales @ products @ scales


@kernel
def _unite(
    owners: Array, runs: Array, order: Array, entries: Array, starts: Array, union: Array
) -> None:
    """Fill in the CSR pattern `starts`, `union`, and replace each column in `entries` by its place.

    Run r of `entries` lies between `runs[r]` and `runs[r + 1]`, in the row `owners[r]`. `order`
    sorts the runs by row.
    """
    place = np.full(len(starts), -1, np.int32)
    filled = row = 0
    for run in order:
        while row < owners[run]:
            row += 1
            starts[row] = filled
        first = starts[row]
        for entry in range(runs[run], runs[run + 1]):
            column = entries[entry]
            if place[column] < first:
                place[column], union[filled] = filled, column
                filled += 1
            entries[entry] = place[column]
    starts[row + 1 :] = filled


@kernel
def _tally(
    first_runs: Array,
    runs: Array,
    owners: Array,
    places: Array,
    weights: Array,
    columns: Array,
    labels: Array,
    strengths: Array,
    shares: Array,
    skipped: Array,
    sums: Array,
) -> None:
    """Fill in each source's row of `sums`. Its runs start at `first_runs[source]`.

    An entry has a weight, and a place in `columns` and `skipped`. The sums are: over the entries
    not skipped, the weight, that inside and that by chance; over pairs of one node's links, their
    weight and their covariance of being inside; and over all links, that variance. The last two
    are about the rate of the node's own community.
    """
    by_community = np.zeros((len(shares), 5))
    for source, row in enumerate(sums):
        own_runs = range(first_runs[source], first_runs[source + 1])
        for run in own_runs:
            own = labels[owners[run]]
            counted = counted_inside = total = inside = squares = squares_inside = 0.0
            taken = taken_inside = float(strengths[owners[run]])
            for entry in range(runs[run], runs[run + 1]):
                place, weight = places[entry], float(weights[entry])
                within, counts = weight * (labels[columns[place]] == own), not skipped[place]
                if not counts:
                    taken += strengths[columns[place]]
                    taken_inside += strengths[columns[place]] * (within > 0)
                counted += weight * counts
                counted_inside += within * counts
                total, inside = total + weight, inside + within
                squares += weight * weight
                squares_inside += weight * within
            row[0] += counted
            row[1] += counted_inside
            row[2] += counted * max(shares[own] - taken_inside, 0) / max(1 - taken, 1e-9)
            by_community[own, 0] += total
            by_community[own, 1] += inside
            by_community[own, 2] += total * total - squares
            by_community[own, 3] += total * inside - squares_inside
            by_community[own, 4] += inside * inside - squares_inside
        for run in own_runs:
            cells = by_community[labels[owners[run]]]
            if cells[0]:
                rate = cells[1] / cells[0]
                row[3] += cells[2]
                row[4] += cells[4] - 2 * rate * cells[3] + rate * rate * cells[2]
                row[5] += cells[0] * rate * (1 - rate)
                cells[:] = 0
