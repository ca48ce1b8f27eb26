"""The weighted sum of the sources: the one graph that partitions are found and scored on."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.labels import one_hot
from nx_multicomm.arrays.leaders import best_of_each
from nx_multicomm.arrays.network import Array, Layer, Network
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.profiles import Profiles
from nx_multicomm.methods.modularity.exact_k import exactly_k, merge
from nx_multicomm.methods.modularity.leiden import leiden_labels
from nx_multicomm.methods.modularity.louvain import louvain_labels
from nx_multicomm.methods.modularity.objective import Objective
from nx_multicomm.methods.modularity.pieces import connected_pieces
from nx_multicomm.methods.modularity.rows import INDEX, VALUE, Rows, as_index, renumber
from nx_multicomm.runtime.kernels import kernel

SIGNS = np.array([1, -1])


class Tally(NamedTuple):
    """The weight inside each community, and that expected there by chance: signs x communities."""

    inside: Array
    expected: Array

    @property
    def modularity(self) -> float:
        return float(SIGNS @ (self.inside - self.expected).sum(axis=1))


class Graph:
    """Symmetric links whose absolute weights sum to 1, and the views' `profiles`, if any.

    Arrays by sign list the positive first. `totals` is the weight of each sign. `counts` is the
    number of equal links that would be as much evidence: (sum of w)^2 / (sum of w^2). Both count
    each link from both ends. Labels are int32.
    """

    def __init__(self, links: Rows, profiles: Profiles | None) -> None:
        self.n, self.profiles = len(links.starts) - 1, profiles
        values = links.values / VALUE(np.abs(links.values).sum(dtype=np.float64))
        self.links = links._replace(values=values)
        self.strengths, squares = np.zeros((self.n, 2), VALUE), np.zeros(2)
        _add_up(*self.links, self.strengths, squares)
        self.totals = self.strengths.sum(axis=0, dtype=np.float64) + 1e-30
        self.counts = self.totals**2 / (squares + 1e-30)
        self.signed = bool(squares[1])
        self.small, self.large = len(values) < constants.SMALL, len(values) > constants.LARGE

    def sample(self, seed: int) -> Graph:
        """The graph with a part of its linked pairs. One seed keeps the same pairs of any graph."""
        return self.part(kept_entries(*self.links[:2], seed))

    def part(self, kept: Array) -> Graph:
        """The graph of the entries that are marked in `kept`."""
        starts, columns, values = out = Rows(*map(np.empty_like, self.links))
        _compress(self.links, kept, out)
        return Graph(Rows(starts, columns[: starts[-1]], values[: starts[-1]]), self.profiles)

    def louvain(
        self, resolution: float, rng: np.random.Generator, start: Array | None = None
    ) -> Array:
        return louvain_labels(self._objective(resolution), rng, start).astype(np.int32)

    def leiden(self, resolution: float, rng: np.random.Generator) -> Array:
        return leiden_labels(self._objective(resolution), rng).astype(np.int32)

    def connected(self, labels: Array) -> Array:
        """The labels, with each detached piece of a community moved to where its links go."""
        pieces = connected_pieces(self.links, as_index(labels)).astype(np.intp)
        main = best_of_each(labels, np.bincount(pieces)[pieces], labels.max() + 1)
        stray = pieces != pieces[main[labels]]
        if self.signed or self.profiles is not None or not stray.any():
            return labels
        rows = np.flatnonzero(stray)
        anchors = one_hot(labels).multiply(~stray[:, None]).tocsr()
        ties = sp.csr_array(one_hot(pieces[rows]).T @ (self.links.to_csr(self.n)[rows] @ anchors))
        ties.eliminate_zeros()
        rows = rows[np.diff(ties.indptr)[pieces[rows]] > 0]
        labels = labels.copy()
        labels[rows] = ties.argmax(axis=1)[pieces[rows]]
        return labels

    def with_count(self, labels: Array, k: int) -> Array:
        """Exactly k communities, from labels without gaps."""
        if labels.max() >= k:
            labels = merge(self._objective(1.0).contract(labels), k)[labels]
        elif labels.max() < k - 1:
            labels = exactly_k(self.network, labels, k)
        return labels.astype(np.int32)

    def volumes(self, labels: Array, count: int = 0) -> Array:
        """The strength of each community: signs x communities."""
        return np.array([np.bincount(labels, column, count) for column in self.strengths.T])

    def tally(self, labels: Array, count: int = 0) -> Tally:
        volumes = self.volumes(labels, count)
        inside = np.zeros_like(volumes)
        _add_inside(*self.links, as_index(labels), inside)
        return Tally(inside, volumes**2 / self.totals[:, None])

    def modularity(self, labels: Array) -> float:
        return self.tally(labels).modularity

    @cached_property
    def linked(self) -> Array:
        return self.links.starts[1:] > self.links.starts[:-1]

    @cached_property
    def components(self) -> Array:
        return connected_pieces(self.links, np.zeros(self.n, INDEX)).astype(np.int32)

    @cached_property
    def network(self) -> Network:
        """The positive links, as one layer."""
        adjacency = sp.csr_array(self.links.to_csr(self.n).astype(np.float64).maximum(0))
        adjacency.sort_indices()
        return Network(self.n, (Layer(0, adjacency, False, np.ones(self.n, bool)),))

    def _objective(self, resolution: float) -> Objective:
        """Modularity at `resolution`, which acts on the positive links alone."""
        factors = (np.array([resolution, -1]) / self.totals)[: 1 + self.signed]
        return Objective(
            self.links, self._channels, np.arange(len(factors), dtype=INDEX), factors, 1.0
        )

    @cached_property
    def _channels(self) -> Rows:
        return Rows.of(sp.csr_array(self.strengths[:, : 1 + self.signed]))


def closed(labels: Array) -> Array:
    """The labels without gaps."""
    return renumber(labels)[0].view(np.int32)


@kernel
def _add_up(starts: Array, columns: Array, values: Array, strengths: Array, squares: Array) -> None:
    """From CSR arrays, fill in each node's strength and the sum of squared weights, by sign."""
    for node in range(len(strengths)):
        plus = minus = plus_squares = minus_squares = 0.0
        for entry in range(starts[node], starts[node + 1]):
            up, down = max(float(values[entry]), 0.0), max(-float(values[entry]), 0.0)
            plus, plus_squares = plus + up, plus_squares + up * up
            minus, minus_squares = minus + down, minus_squares + down * down
        strengths[node, 0], strengths[node, 1] = plus, minus
        squares[0] += plus_squares
        squares[1] += minus_squares


@kernel
def _add_inside(starts: Array, columns: Array, values: Array, labels: Array, inside: Array) -> None:
    """Add the weights of the CSR arrays that lie within a community to `inside[sign, label]`."""
    for node, own in enumerate(labels):
        net = size = np.float32(0)
        for entry in range(starts[node], starts[node + 1]):
            weight = values[entry] * np.float32(labels[columns[entry]] == own)
            net += weight
            size += abs(weight)
        inside[0, own] += (size + net) / 2
        inside[1, own] += (size - net) / 2


def sample_seeds(count: int, rng: np.random.Generator) -> list[int]:
    """Samples that leave out different links, for as long as there are any."""
    splits = rng.integers(2**60, size=count).tolist()
    return [
        splits[place // constants.FOLDS] * constants.FOLDS + place % constants.FOLDS
        for place in range(count)
    ]


def kept_entries(starts: Array, columns: Array, seed: int) -> Array:
    """Which entries of a symmetric CSR pattern a sample keeps: the same pairs in any pattern.

    The seeds from one multiple of FOLDS to the next leave out each pair once.
    """
    kept, (split, fold) = np.empty(len(columns), bool), divmod(seed, constants.FOLDS)
    _draw(
        as_index(starts),
        as_index(columns),
        *np.array([split, fold, constants.FOLDS], np.uint64),
        kept,
    )
    return kept


@kernel
def _draw(
    starts: Array, columns: Array, seed: np.uint64, fold: np.uint64, folds: np.uint64, kept: Array
) -> None:
    """Mark in `kept` the CSR entries that a hash of `seed` and the ends puts outside `fold`."""
    half = np.uint64(32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            one, other = np.uint64(row), np.uint64(columns[entry])
            mixed = (min(one, other) << half | max(one, other)) + seed
            for factor in (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)):
                mixed = (mixed ^ mixed >> half) * factor
            kept[entry] = (mixed >> half) * folds >> half != fold


@kernel
def _compress(links: Rows, kept: Array, out: Rows) -> None:
    """Copy the `kept` entries of `links` to the start of `out`'s arrays."""
    starts, columns, values = links
    new_starts, new_columns, new_values = out
    filled = new_starts[0] = np.uint64(0)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            new_columns[filled], new_values[filled] = columns[entry], values[entry]
            filled += np.uint64(kept[entry])
        new_starts[row + 1] = filled
