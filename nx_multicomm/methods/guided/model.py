"""The recommended method as a model for the ask-and-refit loop."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.leaders import leaders
from nx_multicomm.arrays.network import Array, Network
from nx_multicomm.linalg.dense import repeatable_blas
from nx_multicomm.methods.blockmodel.model import BlockModel
from nx_multicomm.methods.guided.acquisition import most_informative, similar_hubs
from nx_multicomm.methods.guided.embedding import embedding
from nx_multicomm.methods.guided.posterior import posterior
from nx_multicomm.methods.guided.regression import Regression
from nx_multicomm.methods.guided.subcommunities import split, subcommunities
from nx_multicomm.methods.guided.typicality import cohesion, prevalence
from nx_multicomm.methods.guided.voting import vote
from nx_multicomm.methods.modularity.with_k import with_k
from nx_multicomm.supervision.colouring import group_columns
from nx_multicomm.supervision.model import Belief, Constraints

# The prior variance of a shift in the scores of a whole community.
COMMUNITY_VARIANCE = 0.15
# A label can name a community that holds this much of one of its nodes.
LEAST_CLAIM = 0.2
# The regression keeps dense arrays of nodes x communities, and of communities x communities.
MOST_SCORES, MOST_COMMUNITIES = 50_000_000, 400
# For asking, a lead grows with the share of the node's links in its community, to this power.
LOYALTY_POWER = 3


class GuidedModel:
    """A refit depends on the answers alone, and not on their order or on earlier refits."""

    @repeatable_blas()
    def __init__(self, network: Network, k: int | None, rng: np.random.Generator) -> None:
        self._blocks = BlockModel(network, k, rng)
        self.network = self._blocks.network
        self.unsupervised = with_k(self.network, self._blocks.fit, k)
        self._original, self._k = network, k
        self._seeds = rng.integers(2**63, size=2)
        self._lots = 1 - rng.random(network.n)
        self._membership = sp.csr_array(self.unsupervised.membership, dtype=np.float32)

    @repeatable_blas()
    def refit(self, constraints: Constraints, last: Belief | None) -> Belief:
        rows = constraints.answered
        claims = constraints.totals(self._membership)
        columns = group_columns(constraints, claims.multiply(claims > LEAST_CLAIM), grow=True)
        columns = columns[constraints.group[rows]]
        start = split(Fit(self.unsupervised.labels, self._membership), self._parts, rows, columns)
        if start.membership.shape[1] <= min(MOST_COMMUNITIES, MOST_SCORES // self.network.n):
            belief = self._regressed(start, constraints, columns)
        else:
            belief = vote(start, self._typicality, rows, columns)
            refine = partial(self._blocks.propagate, belief.fit.labels, constraints.group >= 0)
            belief = replace(belief, refine=refine)
        return replace(belief, checks=partial(similar_hubs, belief, constraints, self._graph))

    def _regressed(self, start: Fit, constraints: Constraints, columns: Array) -> Belief:
        rows = constraints.answered
        # Without k, the fewer labels the communities so far have had, the less likely a new one is.
        novelty = (len(set(columns)) + 1) / (len(set(start.labels[rows])) + 1)
        novelty = 1 if self._k else min(novelty, 1)
        regression = Regression(self._points, start.membership, rows, columns, novelty)
        labels, lead = leaders(regression.scores)
        labels[rows] = columns
        loyalty, typical = cohesion(self._graph, labels)
        # A node whose links scatter more than its fellows' do is less sure than its lead says.
        loyalty = (loyalty + 1e-3) ** LOYALTY_POWER
        lead *= loyalty / _community_mean(loyalty, labels)
        # A community's first answer names it, which a node on its border does badly.
        lead = np.where(np.isin(labels, columns), lead, _community_mean(lead, labels))
        lead[constraints.labelled] = np.inf
        return Belief(
            Fit(labels, regression.scores - regression.scores.min()),
            doubt=-lead,
            typicality=typical,
            shortlist=partial(most_informative, regression, lead, self._lots),
            held_out=regression.held_out,
            unexplained=lambda: prevalence(regression.credibility < 0.5, rows, self._typicality),
            refine=partial(posterior, regression, self._blocks, constraints, columns, self._k),
        )

    @cached_property
    def _graph(self) -> sp.csr_array:
        layers, n = self.network.layers, self.network.n
        # Only a network that links no two nodes comes back as it was, with signs or no layer.
        return layers[0].adjacency if layers and not layers[0].signed else sp.csr_array((n, n))

    @cached_property
    def _typicality(self) -> Array:
        return cohesion(self._graph, self.unsupervised.labels)[1]

    @cached_property
    def _parts(self) -> Array:
        rng = np.random.default_rng(self._seeds[0])
        return subcommunities(self._graph, self.unsupervised.labels, rng)

    @cached_property
    def _points(self) -> Array:
        rng = np.random.default_rng(self._seeds[1])
        axes = embedding(self._original, self._graph, self.unsupervised.weights or {}, rng)
        communities = COMMUNITY_VARIANCE**0.5 * self._membership.toarray()
        return np.hstack([axes, communities], dtype=np.float32)


def _community_mean(values: Array, labels: Array) -> Array:
    """For each node, the mean over its community."""
    return np.bincount(labels, values)[labels] / np.bincount(labels)[labels]
