"""Candidate partitions at a range of resolutions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.candidate import Candidate, Optimiser, Samples
from nx_multicomm.methods.blockmodel.graph import Graph
from nx_multicomm.methods.blockmodel.refinement import refined, refined_to
from nx_multicomm.methods.blockmodel.spectral import spectral_labels
from nx_multicomm.runtime.progress import progress


class Scales:
    """The search over resolutions. With k, every candidate is brought to k communities."""

    def __init__(
        self, graph: Graph, k: int | None, views_lead: bool, rng: np.random.Generator
    ) -> None:
        self._graph, self._k, self._views_lead, self._rng = graph, k, views_lead, rng
        self._samples = Samples(graph, rng)
        self._found: dict[float, tuple[Array, float]] = {}

    @cached_property
    def usual(self) -> Candidate:
        """The candidate at resolution 1, whatever k is."""
        return self._candidate(self._labels(1.0), self._louvain(1.0), None)

    def ladder(self) -> list[Candidate]:
        """The candidates, from low resolution to high."""
        step = constants.STEP ** (1 + self._graph.large)
        steps = (resolution for factor in (step, 1 / step) for resolution in self._climb(factor))
        resolutions = sorted({*progress(steps, "resolutions")})
        if self._k:
            surplus = np.log([self._surplus(self._labels(each)) for each in resolutions])
            misfit = np.maximum(
                np.maximum(
                    np.log(constants.CLEAR) - surplus, surplus - np.log(1 / constants.MINOR)
                ),
                0,
            )
            resolutions = np.compress(misfit == misfit.min(), resolutions).tolist()
        return [
            self.usual
            if resolution == 1 and not self._k
            else self._candidate(self._labels(resolution), self._louvain(resolution), self._k)
            for resolution in resolutions
        ]

    def spectral(self) -> Candidate | None:
        labels = spectral_labels(self._graph, self._k, self._rng)
        if labels is None or not labels.any():
            return None

        def optimiser(sample: Graph, rng: np.random.Generator) -> Array:
            repeat = spectral_labels(sample, int(labels.max()) + 1, rng)
            return sample.components if repeat is None else repeat

        return self._candidate(labels, optimiser, self._k)

    def _climb(self, factor: float) -> Iterator[float]:
        """Resolutions from 1 in steps of `factor`, up to the first that goes too far."""
        least = constants.CLEAR if factor > 1 else constants.MINOR
        resolution, highest, n = 1.0, 0.0, self._graph.n
        poors = 0
        halves = 0  # resolutions with one cut at most, of which a few are enough
        while 1 / n**2 <= resolution <= n:
            yield resolution
            labels = self._labels(resolution)
            modularity = self._found[resolution][1]
            highest = max(highest, modularity)
            poor = modularity < least * highest or modularity <= 0
            if not self._k:
                halves += labels.max() <= self._graph.components.max() + 1
                # The first poor partition may lie halfway to a finer level. Where views lead,
                # the floor on modularity is low, and one more step would join the vote.
                poors += poor
                coarsest = poor or self._undivided(labels) or halves > 2
                done = coarsest if factor < 1 else poors > (not self._views_lead)
            elif factor < 1:
                done = self._surplus(labels) < constants.CLEAR or self._undivided(labels)
            else:
                done = self._surplus(labels) > (1 - 1e-9 if poor else 1 / constants.MINOR)
                done |= resolution > 1 and modularity <= 0
            if done:
                return
            resolution *= factor

    def _labels(self, resolution: float) -> Array:
        if resolution not in self._found:
            optimiser = self._graph.louvain if self._graph.large else self._graph.leiden
            labels = optimiser(resolution, self._rng)
            self._found[resolution] = refined(self._graph, labels), self._graph.modularity(labels)
        return self._found[resolution][0]

    def _louvain(self, resolution: float) -> Optimiser:
        def optimiser(sample: Graph, rng: np.random.Generator) -> Array:
            labels = sample.louvain(resolution, rng)
            # Every sample has the same attributes, so following them would fake agreement.
            return labels if self._views_lead else refined(sample, labels)

        return optimiser

    def _undivided(self, labels: Array) -> bool:
        return bool(labels.max() <= self._graph.components.max())

    def _surplus(self, labels: Array) -> float:
        """The number of communities, but for stray specks, over k."""
        assert self._k
        return (
            max(int((np.bincount(labels) > constants.SLIGHT * len(labels) / self._k).sum()), 1)
            / self._k
        )

    def _candidate(self, labels: Array, optimiser: Optimiser, k: int | None) -> Candidate:
        if k and labels.max() != k - 1:
            labels = refined_to(self._graph, labels, k)
        return Candidate(self._samples, labels, optimiser, k)
