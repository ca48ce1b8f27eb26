"""A partition, and how well the search that found it repeats on samples of the links."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from nx_multicomm.arrays.agreement import adjusted_rand
from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.description import link_likelihood
from nx_multicomm.methods.blockmodel.graph import Graph, sample_seeds
from nx_multicomm.methods.blockmodel.prediction import Prediction, predicted
from nx_multicomm.runtime.threads import map_on_threads

Optimiser = Callable[[Graph, np.random.Generator], Array]


class Samples:
    """The samples of a graph's links that all its candidates share. Each is drawn on first use."""

    def __init__(self, graph: Graph, rng: np.random.Generator) -> None:
        self.graph = graph
        self.seeds = sample_seeds(1 if graph.large else constants.SAMPLES, rng)
        self._drawn: dict[int, Graph] = {}

    def __getitem__(self, seed: int) -> Graph:
        if seed not in self._drawn:
            self._drawn[seed] = self.graph.sample(seed)
        return self._drawn[seed]


class Candidate:
    """`labels` of the whole graph, and the `repeats` of its `optimiser` on samples, by seed.

    With k, a repeat is merged down to k communities before it is compared.
    """

    def __init__(
        self, samples: Samples, labels: Array, optimiser: Optimiser, k: int | None
    ) -> None:
        self.graph, self.labels = samples.graph, labels
        self._samples, self._optimiser, self._k = samples, optimiser, k
        tally = self.graph.tally(labels)
        self.modularity, self.likelihood = tally.modularity, link_likelihood(self.graph, tally)
        self.repeats: dict[int, Array] = {}
        self._compared = [(labels, self.graph.linked)]
        self._agreements: list[float] = []
        self._prediction: Prediction | None = None

    def repeat(self, count: int) -> bool:
        """Repeat the search until it has run on `count` samples. Returns whether any was new."""
        seeds = self._samples.seeds[len(self.repeats) : count]
        jobs = [(self._samples[seed], np.random.default_rng(seed)) for seed in seeds]
        found = map_on_threads(
            lambda job: self._optimiser(*job), jobs, work=len(self.graph.links.values)
        )
        for seed, (sample, _), labels in zip(seeds, jobs, found, strict=True):
            self.repeats[seed], self._prediction = labels, None
            if self._k and labels.max() >= self._k:
                labels = sample.with_count(labels, self._k)
            for other, linked in self._compared:
                both = linked & sample.linked
                self._agreements.append(adjusted_rand(labels[both], other[both]))
            self._compared.append((labels, sample.linked))
        return bool(seeds)

    @property
    def stability(self) -> float:
        """The mean adjusted Rand index among the labels and their repeats, of which there are two
        or more."""
        self.repeat(2)
        return max(float(np.mean(self._agreements)), 0.0)

    @property
    def prediction(self) -> Prediction:
        self.repeat(constants.FOLDS)
        if self._prediction is None:
            self._prediction = predicted(self.graph, self.repeats)
        return self._prediction
