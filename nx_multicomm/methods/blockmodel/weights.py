"""Learning what one link of each source is worth, from links that the fit has not seen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.graph import Graph, sample_seeds
from nx_multicomm.methods.blockmodel.prediction import Prediction, predicted
from nx_multicomm.methods.blockmodel.refinement import refined
from nx_multicomm.methods.blockmodel.sources import Sources
from nx_multicomm.methods.blockmodel.spectral import spectral_labels


class Trial(NamedTuple):
    """The labels found on samples of the links, by seed, and how they predict the other links."""

    partitions: dict[int, Array]
    prediction: Prediction
    spectral: bool = False

    @property
    def labels(self) -> Array:
        return next(iter(self.partitions.values()))


class Weighing(NamedTuple):
    """The `weights` are what a link of each source is worth.

    `layers_lead` says that the layers have communities, which views then have to agree with.
    `last` is the last trial, if one was needed.
    """

    weights: Array
    layers_lead: bool = False
    last: Trial | None = None


def weigh(sources: Sources, rng: np.random.Generator) -> Weighing:
    links, is_view = sources.links, sources.is_view
    if sources.given is not None:
        return Weighing(sources.given)
    if len(sources.signs) == 1:
        return Weighing(sources.signs * 1.0)
    start = sources.signs * sources.novelty * links.linked / links.totals
    if is_view.any() and not is_view.all():
        # Nearest neighbours predict each other even in noise, so the layers are fitted first.
        weights, last = _learned(sources, start, ~is_view, rng)
        if last.prediction.plausible:
            weights[is_view] /= constants.CLEAR  # the layers' partition is blurred
            return Weighing(weights, last.prediction.significant, last)
    weights, last = _learned(sources, start, np.ones_like(is_view), rng)
    return Weighing(weights, False, last)


def worth(sources: Sources, graph: Graph, partitions: Mapping[Any, Array]) -> Array:
    """What a link of each source says about communities: log ratio times novelty over dispersion.

    `partitions` are labels by the seed of their sample. The ratio, of the rates inside and between
    communities, is from the links that the samples left out, or from all if the seed is `None`. It
    is shrunk towards the sources' mean as far as it is uncertain. It has the source's sign, unless
    a layer of positive links clearly joins different communities.
    """
    tallies = [
        sources.links.tally(own, graph.strengths.sum(axis=1), seed)
        for seed, own in partitions.items()
    ]
    weight, inside, chance, dispersion = np.sum(tallies, axis=0)
    dispersion /= len(tallies)
    outside, elsewhere = np.maximum(weight - inside, 0), np.maximum(weight - chance, 0)
    rates = np.array([inside + 2, outside + 2]) / [chance + 2, elsewhere + 2]
    rates += np.where(rates[0] > rates[1], constants.SMOOTHING, constants.SLIGHT)
    ratios = sources.signs * np.log(rates[0] / rates[1])
    precision = (chance + 1) * (elsewhere + 1) / (2 * weight + 4) * (1 + constants.SMOOTHING) ** 2
    unlike = ratios * precision**0.5 < -constants.SIGNIFICANT
    unlike &= (sources.signs > 0) & ~sources.is_view
    mean = np.average(ratios, weights=precision)
    variance = max(np.average((ratios - mean) ** 2 - 1 / precision, weights=precision**2), 0)
    # A few sources are too few to estimate their variance from: it may be as much as their mean.
    variance = max(variance, mean**2 / len(ratios))
    ratios = mean + (ratios - mean) * variance / (variance + 1 / precision)
    # No source is muted: at the least ratio it still joins what nothing else does.
    ratios = np.where(unlike, ratios, np.maximum(ratios, constants.NEGLIGIBLE))
    return sources.signs * ratios * sources.novelty / dispersion


def trial(graph: Graph, rng: np.random.Generator) -> Trial:
    """Fit a sample of the links greedily and, if that predicts little, by its spectrum.

    A small graph has no links to spare, so each of them is left out in turn.
    """
    seeds = sample_seeds(constants.FOLDS if graph.small else 1, rng)
    samples = {seed: graph.sample(seed) for seed in seeds}
    greedy = {seed: one.louvain(1.0, rng) for seed, one in samples.items()}
    if not graph.large:
        greedy = {seed: refined(samples[seed], labels) for seed, labels in greedy.items()}
    trials = [Trial(greedy, predicted(graph, greedy))]
    if trials[0].prediction.reliability < constants.CLEAR and not graph.small:
        labels = spectral_labels(samples[seeds[0]], None, rng)
        if labels is not None:
            spectral = {seeds[0]: labels}
            trials.append(Trial(spectral, predicted(graph, spectral), spectral=True))
    return max(trials, key=lambda one: one.prediction.unseen)


def each_alone(sources: Sources, weights: Array) -> Iterator[Graph]:
    """The graph of each of the largest sources that have a weight."""
    largest = np.argsort(-sources.links.totals * (weights != 0), kind="stable")
    for source in largest[: min(np.count_nonzero(weights), constants.FEW)]:
        yield sources.summed(weights * (np.arange(len(weights)) == source))


def _learned(
    sources: Sources, weights: Array, heard: Array, rng: np.random.Generator
) -> tuple[Array, Trial]:
    """Trials and new weights in turn. The trials use only the sources that are `heard`."""
    totals, used = sources.links.totals, weights * heard
    graph = sources.summed(used)
    last = _first_trial(sources, used, graph, rng)
    for _ in range(constants.ROUNDS):
        weights = worth(sources, graph, last.partitions)
        before, used = used, weights * heard
        old, new = (own * totals / (np.abs(own) @ totals) for own in (before, used))
        enough = graph.large and last.prediction.significant
        if enough or np.abs(old - new).sum() / 2 < constants.SLIGHT:
            break
        graph = sources.summed(used)
        last = trial(graph, rng)
    return weights, last


def _first_trial(sources: Sources, weights: Array, graph: Graph, rng: np.random.Generator) -> Trial:
    """That of the sum `graph`, or of one source whose communities the others' noise drowns."""
    together, count = trial(graph, rng), np.count_nonzero(weights)
    if count == 1 or (together.prediction.significant and not graph.small):
        return together
    trials = (trial(alone, rng) for alone in each_alone(sources, weights))
    alone = max(trials, key=lambda one: one.prediction.evidence)
    least = max(together.prediction.evidence, constants.BENEFIT_OF_DOUBT) + np.log(count)
    return alone if alone.prediction.evidence > least else together
