"""The fit where links are few for their communities, and greedy moves mostly follow noise."""

from __future__ import annotations

import numpy as np

from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.labels import compact, meet
from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.description import compression
from nx_multicomm.methods.blockmodel.graph import Graph, closed
from nx_multicomm.methods.blockmodel.refinement import belief_propagation
from nx_multicomm.methods.blockmodel.spectral import spectral_labels


def faint_fit(
    graph: Graph, spectral: Array, greedy: Array | None, k: int | None, rng: np.random.Generator
) -> Fit:
    """The posterior that compresses best, from the `spectral` start or from any `greedy` one.

    Without k, the communities that chance gave the greedy start are dissolved first. And the
    smallest communities leave no eigenvalue, so more are added for as long as that helps.
    """

    def fitted(labels: Array) -> tuple[float, Fit]:
        if not k:  # eigenvectors can put unlinked parts together
            labels = meet(graph.components, labels)
        fit = compact(belief_propagation(graph, closed(labels)).fit())
        return compression(graph, fit.labels), fit

    found = [fitted(spectral)]
    if not k:
        for extra in range(1, 1 + constants.ROUNDS):
            labels = spectral_labels(graph, int(spectral.max()) + 1 + extra, rng)
            if labels is None:
                break
            found.append(fitted(labels))
            if found[-1][0] <= found[-2][0]:
                break
    if greedy is not None:
        melted = greedy if k else belief_propagation(graph, greedy, constants.MELTING).labels
        found.append(fitted(melted))
    return max(found, key=lambda pair: pair[0])[1]
