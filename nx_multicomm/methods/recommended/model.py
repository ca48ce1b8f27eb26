"""The recommended method as a model for the ask-and-refit loop."""

from __future__ import annotations

import numpy as np

from nx_multicomm.methods.recommended.blocks import Blocks
from nx_multicomm.methods.recommended.mean_field import MeanField, fits_densely, move_towards
from nx_multicomm.methods.recommended.pilot import run_pilot
from nx_multicomm.methods.recommended.search import Search
from nx_multicomm.methods.recommended.sources import Sources
from nx_multicomm.methods.relabel import one_hot
from nx_multicomm.network import Fit, Network
from nx_multicomm.supervision.model import Belief, Constraints


class RecommendedModel:
    def __init__(self, network: Network, k: int | None, rng: np.random.Generator) -> None:
        sources = Sources.of(network, k, rng)
        if sources is None:
            labels = np.zeros(network.n, dtype=np.intp)
            self._fit = Fit(labels, one_hot(labels))
            return
        pilot = run_pilot(sources, rng)
        search = Search(pilot, rng)
        labels = search.with_k(k) if k else search.without_k()
        update = MeanField(pilot.sources, Blocks(sources.links, labels))
        if fits_densely(network.n, labels.max() + 1):
            membership = one_hot(labels).toarray()
            move_towards(membership, update.settle(membership, 8), 1.0)
        else:
            membership = update.sparse_membership(labels)
        self._fit = Fit(membership.argmax(axis=1), membership, sources.shares(update.evidence))

    def refit(self, constraints: Constraints, last: Belief | None) -> Belief:
        top = (
            one_hot(self._fit.labels, self._fit.membership.shape[1])
            .multiply(self._fit.membership)
            .sum(axis=1)
        )
        return Belief(self._fit, -top, top)
