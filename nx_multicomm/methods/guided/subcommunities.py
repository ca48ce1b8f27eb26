"""The parts into which a community would fall, should the answers say that it is not one."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.leaders import leaders
from nx_multicomm.arrays.network import Array, Layer, Network
from nx_multicomm.methods.modularity.louvain import louvain

# Parts stay apart if they have under this share of the links between them that chance would give.
RESOLUTION = 0.5


def subcommunities(graph: sp.csr_array, labels: Array, rng: np.random.Generator) -> Array:
    """Louvain's partition of each community, taken as a graph of its own."""
    n = len(labels)
    owners = labels.repeat(np.diff(graph.indptr))
    weights = graph.data * (owners == labels[graph.indices])
    volumes = np.bincount(owners, weights)
    if not volumes.any():
        return labels
    # With equal volumes, one resolution gives each community its own null model.
    weights = weights / np.where(volumes > 0, volumes, 1)[owners]
    inside = sp.csr_array((weights, graph.indices.copy(), graph.indptr.copy()), graph.shape)
    inside.eliminate_zeros()
    layer = Layer("inside", inside, False, np.ones(n, dtype=bool))
    return louvain(Network(n, (layer,)), rng, RESOLUTION * np.count_nonzero(volumes))


def split(fit: Fit, parts: Array, rows: Array, columns: Array) -> Fit:
    """Move to a new community each of the `parts` in which most answers name that community.

    The nodes `rows` are known to be in the `columns`. The membership, CSR, gains the new ones.
    """
    old = fit.membership
    count = max(old.shape[1], columns.max(initial=0) + 1)
    if count == old.shape[1]:
        return fit
    votes = sp.csr_array((np.ones(len(rows)), (parts[rows], columns)), (parts.max() + 1, count))
    voted = np.flatnonzero(np.diff(votes.indptr))
    winners, lead = leaders(votes[voted])
    target = np.full(votes.shape[0], -1)
    target[voted] = np.where((winners >= old.shape[1]) & (lead > 0), winners, -1)
    labels = np.where(target[parts] < 0, fit.labels, target[parts])
    entries = old.tocoo()
    moved = np.where(entries.col == fit.labels[entries.row], labels[entries.row], entries.col)
    return Fit(labels, sp.csr_array((entries.data, (entries.row, moved)), (len(labels), count)))
