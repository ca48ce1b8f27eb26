"""Pons and Latapy's walktrap, by igraph."""

from __future__ import annotations

import igraph as ig
import numpy as np
import scipy.sparse as sp

from ..network import Fit, Network
from .dendrogram import cut, edge_list, igraph_of, merges_by_node
from .flatten import Flat
from .limits import refuse_if_too_large

# Measured on planted graphs, per node that a walk reaches.
SECONDS_PER_EDGE = 1e-8
BYTES_PER_NODE = 8
SAMPLED_WALKS = 8


def walktrap(network: Network, k: int | None, rng: np.random.Generator, steps: int = 4) -> Fit:
    flat = Flat.of(network)
    if not flat.adjacency.nnz:
        return Fit(np.arange(flat.n))
    reach = _mean_reach(flat.adjacency, steps)
    refuse_if_too_large(
        "Walktrap",
        flat.adjacency,
        "multiplex_leiden or multiplex_label_propagation",
        seconds=SECONDS_PER_EDGE * reach * flat.adjacency.nnz / 2 * max(1, steps - 3),
        memory=BYTES_PER_NODE * min(flat.n, 1.5 * reach) * flat.n,
    )
    ends, weights = edge_list(flat.adjacency)
    merges, _ = ig.GraphBase.community_walktrap(
        igraph_of(flat.n, ends), (weights / weights.mean()).tolist(), steps
    )
    return Fit(cut(flat, merges_by_node(flat.n, merges), k))


def _mean_reach(adjacency: sp.csr_array, steps: int) -> float:
    """How many nodes a walk can reach: igraph keeps a probability for each, for every node."""
    n = adjacency.shape[0]
    starts = np.linspace(0, n - 1, SAMPLED_WALKS).astype(int)
    reached = np.zeros((n, SAMPLED_WALKS), dtype=bool)
    reached[starts, np.arange(SAMPLED_WALKS)] = True
    for _ in range(steps):
        reached |= adjacency @ reached > 0
    return reached.sum() / SAMPLED_WALKS
