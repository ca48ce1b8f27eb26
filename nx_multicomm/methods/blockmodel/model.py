"""The recommended method, from a network to its fit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from nx_multicomm.arrays.agreement import adjusted_rand
from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.footprint import require_memory_for
from nx_multicomm.arrays.labels import one_hot, relabelled
from nx_multicomm.arrays.network import Array, Network
from nx_multicomm.linalg.dense import repeatable_blas
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.candidate import Candidate
from nx_multicomm.methods.blockmodel.choice import best, other_levels
from nx_multicomm.methods.blockmodel.confidence import hedged
from nx_multicomm.methods.blockmodel.description import views_repay
from nx_multicomm.methods.blockmodel.faint import faint_fit
from nx_multicomm.methods.blockmodel.graph import Graph
from nx_multicomm.methods.blockmodel.plateau import plateau
from nx_multicomm.methods.blockmodel.refinement import belief_propagation, polished
from nx_multicomm.methods.blockmodel.scales import Scales
from nx_multicomm.methods.blockmodel.sources import Sources
from nx_multicomm.methods.blockmodel.spectral import spectral_labels
from nx_multicomm.methods.blockmodel.subdivision import subdivided
from nx_multicomm.methods.blockmodel.weights import Weighing, trial, weigh, worth
from nx_multicomm.methods.modularity.with_k import with_k


def blockmodel(network: Network, k: int | None, rng: np.random.Generator) -> Fit:
    model = BlockModel(network, k, rng)
    short = k and model.fit.labels.max() != k - 1
    return with_k(model.network, model.fit, k) if short else model.fit


class BlockModel:
    """`fit` has compact labels. They may be fewer than k."""

    @repeatable_blas()
    def __init__(self, network: Network, k: int | None, rng: np.random.Generator) -> None:
        require_memory_for(network, "multiplex_communities", per_entry=60, per_node=400, k=k)
        self._original, self._k, self._rng = network, k, rng
        self._sources = Sources.of(network, rng)
        if self._sources is None:
            # Nodes with equal attributes are together, and nodes with only self-loops are apart.
            labels = np.zeros(network.n, np.intp) if network.views or k else np.arange(network.n)
            self.fit = Fit(labels, one_hot(labels), stability=1.0, no_structure=not k)
        else:
            fit = self._search(self._sources, weigh(self._sources, rng))
            self.fit = replace(fit, weights=self._sources.shares(self._weights))

    @property
    def network(self) -> Network:
        """One layer: the positive part of the weighted sum of the sources."""
        return self._original if self._sources is None else self._graph.network

    @repeatable_blas()
    def propagate(self, labels: Array, fixed: Array) -> Fit:
        """Memberships from the start `labels`, in which the `fixed` nodes stay as they are."""
        if self._sources is None:
            return Fit(labels, one_hot(labels))
        labels = labels.astype(np.int32)
        weights = self._relearned(self._sources, labels)
        fit = belief_propagation(self._sources.summed(weights), labels, fixed=fixed).fit()
        return replace(fit, weights=self._sources.shares(weights))

    def _search(self, sources: Sources, weighing: Weighing) -> Fit:
        k, graph = self._k, self._weigh(weighing.weights)
        if not graph.small and (found := self._short_search(weighing)):
            return _with_levels(*self._divided(sources, weighing, found, []))

        views_lead = graph.profiles is not None and not weighing.layers_lead
        scales = Scales(graph, k, views_lead, self._rng)
        reliability = scales.usual.prediction.reliability
        faint = max(reliability, scales.usual.prediction.seen) < constants.CLEAR
        spectral = scales.spectral() if faint else None
        candidates = scales.ladder()
        if not (k or weighing.layers_lead or _beats_chance(scales.usual, candidates, spectral)):
            if graph.profiles is None or sources.is_view.all():
                return _components(graph)
            return self._search(sources, Weighing(weighing.weights * ~sources.is_view))

        chosen = best(candidates, reliability, views_lead, k)
        if spectral and spectral.prediction.significant and graph.profiles is None:
            fit = faint_fit(graph, spectral.labels, chosen.labels, k, self._rng)
            chosen = max(chosen, spectral, key=lambda one: adjusted_rand(one.labels, fit.labels))
        else:
            fit = polished(graph, chosen.labels)
        if not k and graph.modularity(fit.labels.astype(np.int32)) < constants.SLIGHT:
            return _components(graph)
        levels = [] if k else other_levels(candidates, chosen)
        others = [_with_doubt(polished(graph, one.labels), one) for one in levels]
        # A source gains weight from a partition that follows it. That would mislead with views
        # beside layers, and on a small network.
        mixed = sources.is_view.any() and not sources.is_view.all()
        if weighing.last and not (mixed or graph.small):
            fit = self._refitted(fit.labels)
        return _with_levels(*self._divided(sources, weighing, _with_doubt(fit, chosen), others))

    def _short_search(self, weighing: Weighing) -> Fit | None:
        """The fit that the last trial leads to, if it beats chance and leaves nothing to choose."""
        graph, k, profiles = self._graph, self._k, self._graph.profiles
        last = weighing.last or trial(graph, self._rng)
        real = profiles is None or weighing.layers_lead or views_repay(profiles, last.labels)
        if not (real and last.prediction.significant):
            return None
        if not last.spectral:
            return plateau(graph, last.labels, k, self._rng)
        if not graph.large or profiles is not None:
            return None
        labels = last.labels if k in (None, last.labels.max() + 1) else None
        labels = spectral_labels(graph, k, self._rng) if labels is None else labels
        if labels is None:
            return None
        fit = faint_fit(graph, labels, None, k, self._rng)
        if weighing.last:
            fit = self._refitted(fit.labels)
        return replace(fit, stability=adjusted_rand(last.labels, fit.labels))

    def _divided(
        self, sources: Sources, weighing: Weighing, fit: Fit, others: list[Fit]
    ) -> tuple[Fit, list[Fit]]:
        """A subdivision is the result if k or negative links call for it, and else a level."""
        k, before = self._k, self._weights
        found = None if self._graph.large else subdivided(sources, weighing, k, self._rng)
        if found is None:
            return fit, others
        finer = replace(self._refitted(found.labels), stability=found.stability)
        if found.by_dislike:
            return finer, [] if k else [fit, *others]
        # One rate between all communities cannot hold a crosswise division in place.
        finer = relabelled(finer, self._graph.with_count(found.labels, k) if k else found.labels)
        if k:
            return finer, []
        finer = replace(finer, weights=sources.shares(self._weights))
        self._weigh(before)
        return fit, [finer, *others]

    def _weigh(self, weights: Array) -> Graph:
        assert self._sources is not None
        self._weights, self._graph = weights, self._sources.summed(weights)
        return self._graph

    def _refitted(self, labels: Array) -> Fit:
        """The posterior near `labels`, under the weights that they imply."""
        assert self._sources is not None
        labels = labels.astype(np.int32)
        graph = self._weigh(self._relearned(self._sources, labels))
        return polished(graph, graph.with_count(labels, self._k) if self._k else labels)

    def _relearned(self, sources: Sources, labels: Array) -> Array:
        if sources.given is not None:
            return sources.given
        return worth(sources, self._graph, {None: labels})


def _beats_chance(
    usual: Candidate, candidates: list[Candidate], spectral: Candidate | None
) -> bool:
    profiles = usual.graph.profiles
    if profiles is not None:
        coarse = (one for one in candidates if one.labels.max() <= usual.labels.max())
        return any(views_repay(profiles, one.labels) for one in coarse)
    if usual.prediction.plausible or usual.prediction.seen > constants.CLEAR:
        return True
    return any(one.prediction.significant for one in filter(None, [*candidates, spectral]))


def _components(graph: Graph) -> Fit:
    """Each component as a community. That is no structure if one holds most of the links."""
    labels = graph.components
    alone = graph.volumes(labels).sum(axis=0).max() > 0.5 + 1e-6
    return Fit(labels, one_hot(labels), stability=1.0, no_structure=bool(alone))


def _with_doubt(fit: Fit, candidate: Candidate) -> Fit:
    """The fit with the candidate's stability, and hedged by where its repeats lead."""
    graph = candidate.graph
    if not graph.large and candidate.prediction.reliability >= constants.CLEAR:
        fit = hedged(fit, list(candidate.repeats.values()))
    return replace(fit, stability=candidate.stability)


def _with_levels(fit: Fit, others: list[Fit]) -> Fit:
    """The fit with the first of `others` for each other number of communities."""
    by_count = {int(level.labels.max()): level for level in reversed(others)}
    by_count.pop(int(fit.labels.max()), None)
    return replace(fit, other_levels=tuple(by_count[count] for count in sorted(by_count)))
