"""What a node's links to the other communities say, where some pairs of them are closer."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.labels import one_hot
from nx_multicomm.methods.blockmodel.graph import Graph


def with_block_rates(graph: Graph, fit: Fit) -> Fit:
    """The fit, updated once from one rate between communities to a rate for each pair.

    No community is left empty. The arrays are dense, so communities have to be few.
    """
    members = one_hot(fit.labels)
    links = (graph.links.to_csr(graph.n) @ members).toarray() * graph.counts[0]
    blocks = members.T @ links
    between = 1 - np.eye(len(blocks))
    volumes = blocks.sum(axis=1)
    expected = between * np.outer(volumes, volumes) / volumes.sum()
    expected *= (between * blocks).sum() / (expected.sum() + 1e-30)
    ratios = (between * blocks + 1) / (expected + 1)  # with one link's worth of doubt
    surplus = ((ratios - 1) * expected).sum(axis=1) / (volumes + 1e-30)
    odds = links @ np.log(ratios) - np.outer(links.sum(axis=1), surplus)
    shares = fit.membership.toarray()
    odds = np.where(shares > 0, odds, -np.inf)
    shares = shares * np.exp(odds - odds.max(axis=1, keepdims=True))
    labels = shares.argmax(axis=1)
    if len(np.unique(labels)) < len(blocks):
        return fit
    return Fit(labels, sp.csr_array(shares / shares.sum(axis=1, keepdims=True)))
