"""Description length: what a partition explains, against what it costs to write down."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln, rel_entr

from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.graph import Graph, Tally
from nx_multicomm.methods.blockmodel.profiles import Profiles


def link_likelihood(graph: Graph, tally: Tally) -> float:
    """The gain in log likelihood over one community, with a rate for each community."""
    inside, chance = (part / graph.totals[:, None] for part in tally)
    between = (np.clip(1 - share.sum(axis=1), 1e-9, 1) for share in (inside, chance))
    gains = rel_entr(inside, np.maximum(chance, 1e-30)).sum(axis=1) + rel_entr(*between)
    return float(graph.counts / 2 @ gains)


def compression(graph: Graph, labels: Array) -> float:
    """The gain in the links' log likelihood over one community, for each nat of labels."""
    shares = (part.sum(axis=1) / graph.totals for part in graph.tally(labels))
    inside, chance = (np.clip(share, 1e-9, 1 - 1e-9) for share in shares)
    gain = graph.counts / 2 @ (rel_entr(inside, chance) + rel_entr(1 - inside, 1 - chance))
    return float(gain / (_label_cost(labels) + 1))


def view_compression(profiles: Profiles, labels: Array) -> float:
    """The gain in the views' weighted log likelihood, for each nat of labels."""
    return float(profiles.trust @ profiles.likelihood(labels) / (_label_cost(labels) + 1))


def views_repay(profiles: Profiles, labels: Array) -> bool:
    """Whether the labels shorten a description of the views. No split of one cloud does."""
    gain, cost = profiles.likelihood(labels)[profiles.trust > 0].sum(), _label_cost(labels)
    # The best of so many partitions exceeds its expectation by more where there are many axes.
    luck = np.sqrt(cost * len(profiles.view_of) * labels.max()) / 2
    return bool(labels.any() and gain + constants.BENEFIT_OF_DOUBT > cost + luck)


def _label_cost(labels: Array) -> float:
    """The log of the number of partitions with these sizes, about."""
    sizes = np.bincount(labels)
    orderings = gammaln(np.count_nonzero(sizes) + 1)
    return float(gammaln(len(labels) + 1) - gammaln(sizes + 1).sum() - orderings)
