"""Fitting the block model from a partition: memberships and rates in turn."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.labels import compact, relabelled
from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.block_rates import with_block_rates
from nx_multicomm.methods.blockmodel.graph import Graph, Tally, closed
from nx_multicomm.methods.blockmodel.sweep import Beliefs, Terms, sweep
from nx_multicomm.methods.modularity.rows import INDEX, as_index


def refined(graph: Graph, labels: Array) -> Array:
    """The labels after mean-field updates, without gaps, unless those do harm."""
    if not labels.any():
        return labels
    moved = mean_field(graph, labels).labels
    return labels if _much_worse(graph, moved, labels) else closed(moved)


def refined_to(graph: Graph, labels: Array, k: int) -> Array:
    """Exactly k refined communities. Refining may empty one, so the count is set twice."""
    return graph.with_count(refined(graph, graph.with_count(labels, k)), k)


def polished(graph: Graph, labels: Array, keep_count: bool = True) -> Fit:
    """The posterior near `labels`, with as many communities if it is to `keep_count`.

    It is that of belief propagation, unless that dissolves the communities, as on paths and grids.
    """
    fit = compact(belief_propagation(graph, labels).fit())
    if (keep_count and fit.labels.max() < labels.max()) or _much_worse(graph, fit.labels, labels):
        fit = relabelled(mean_field(graph, labels, rounds=1).fit(), labels)
    if fit.labels.max() < constants.FEW and not (graph.large or graph.signed):
        fit = with_block_rates(graph, fit)
    joined = graph.connected(fit.labels)
    return fit if np.array_equal(joined, fit.labels) else relabelled(fit, joined)


def _much_worse(graph: Graph, labels: Array, before: Array) -> bool:
    """Whether `labels` lose more than a slight share of modularity, and no view explains it."""
    if graph.profiles is not None or np.mean(labels != before) < constants.NEGLIGIBLE:
        return False
    modularity = graph.modularity(before)
    return graph.modularity(labels) < modularity - constants.SLIGHT * abs(modularity)


def mean_field(graph: Graph, labels: Array, rounds: int = constants.ROUNDS) -> Posterior:
    """Quick updates, in which the rates come from each node's best community."""
    posterior = Posterior(graph, labels, cavity=False)
    for _ in range(rounds):
        posterior.update(graph.tally(labels, posterior.count), constants.ROUNDS)
        before, labels = labels, posterior.labels
        if np.mean(before != labels) <= constants.SLIGHT:
            break
    return posterior


def belief_propagation(
    graph: Graph, labels: Array, sharpness: float = 1.0, fixed: Array | None = None
) -> Posterior:
    """Expectation-maximisation at the inverse temperature `sharpness`. `fixed` nodes stay."""
    posterior = Posterior(graph, labels, cavity=True)
    tally = graph.tally(labels)
    for _ in range(constants.ROUNDS**2):
        if posterior.update(tally, 1, sharpness, fixed):
            break
        if fixed is None:
            tally = posterior.expected_tally()
    return posterior


class Posterior:
    """Each node's shares in the communities, which start at `labels`."""

    def __init__(self, graph: Graph, labels: Array, cavity: bool) -> None:
        self._graph, self._cavity = graph, cavity
        self.count = int(labels.max()) + 1
        shape = graph.n, min(self.count, constants.FEW)
        self._beliefs = Beliefs(
            np.zeros(shape, INDEX),
            np.zeros(shape, np.float32),
            labels.astype(INDEX),
            graph.volumes(labels),
            np.bincount(labels).astype(np.float64),
        )
        self._beliefs.communities[:, 0], self._beliefs.shares[:, 0] = labels, 1
        self._inside = np.zeros((2, self.count))
        # Doubt, and a negative link, can send a node to a community that it has no link to.
        self._components, self._homes = labels, np.zeros(0, np.int32)
        if (cavity or graph.signed) and self.count <= 2 * constants.FEW:
            self._components, self._homes = graph.components, np.full(self.count, -1, np.int32)
            self._homes[labels] = graph.components

    @property
    def labels(self) -> Array:
        return self._beliefs.communities[:, 0].astype(np.int32)

    def fit(self) -> Fit:
        communities, shares, *_ = self._beliefs
        used = np.flatnonzero(shares)
        starts = used.searchsorted(np.arange(0, shares.size + 1, shares.shape[1]))
        entries = shares.take(used), as_index(communities).take(used).view(np.int32), starts
        return Fit(self.labels, sp.csr_array(entries, (self._graph.n, self.count)))

    def expected_tally(self) -> Tally:
        """The tally that the last sweep of belief propagation expects."""
        return Tally(self._inside, self._beliefs.volumes**2 / self._graph.totals[:, None])

    def update(
        self, tally: Tally, sweeps: int, sharpness: float = 1.0, fixed: Array | None = None
    ) -> bool:
        """Sweep with the rates that `tally` implies. Returns whether the nodes settled."""
        graph = self._graph
        terms = self._terms(tally, sharpness)
        waiting = np.ones(graph.n, bool)
        movable = waiting.copy() if fixed is None else ~fixed
        self._inside = np.zeros((2, self.count))
        state = self._beliefs, waiting, movable, self._components, self._homes
        return any(
            sweep(graph.links, graph.strengths, terms, *state, self._cavity, self._inside)
            <= constants.NEGLIGIBLE * graph.n
            for _ in range(sweeps)
        )

    def _terms(self, tally: Tally, sharpness: float) -> Terms:
        graph = self._graph
        within, between = rates(graph, tally)
        log_ratio = sharpness * np.log(within / between)
        per_weight = (graph.counts / graph.totals)[:, None]
        cost = per_weight * between * np.expm1(log_ratio) / graph.totals[:, None]
        gain = (per_weight * log_ratio).astype(np.float32)
        if graph.profiles is not None:
            return Terms(gain, cost, *graph.profiles.terms(self.labels, self.count))
        points, centres = np.zeros((graph.n, 0), np.float32), np.zeros((self.count, 0), np.float32)
        return Terms(gain, cost, points, centres, np.zeros(graph.n, np.float32))


def rates(graph: Graph, tally: Tally) -> tuple[Array, Array]:
    """Links over their expectation, by sign: inside each community, and between communities.

    Each has one link's worth of doubt. Negative links have one rate inside all communities.
    """
    counts = graph.counts[:, None]
    inside, expected = (part * counts / graph.totals[:, None] for part in tally)
    within, by_chance = inside.sum(axis=1, keepdims=True), expected.sum(axis=1, keepdims=True)
    between = (np.maximum(counts - within, 0) + 1) / (np.maximum(counts - by_chance, 0) + 1)
    overall = (within + 1) / (by_chance + 1)
    own = np.maximum((inside + overall) / (expected + 1), between)
    own[1] = min(overall[1, 0], between[1, 0])
    return own, between
