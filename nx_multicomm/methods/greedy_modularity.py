"""Clauset, Newman and Moore's greedy merging, by igraph."""

from __future__ import annotations

import igraph as ig
import numpy as np
import scipy.sparse as sp

from ..network import Array, Fit, Network
from .dendrogram import cut, edge_list, igraph_of, merges_by_node
from .flatten import Flat
from .limits import component_sizes, refuse_if_too_large

# Measured on planted graphs: time grows as nodes^1.5 x edges^0.5.
SECONDS_PER_STEP = 8e-9


def greedy_modularity(network: Network, k: int | None, rng: np.random.Generator) -> Fit:
    flat = Flat.of(network)
    nodes, edges = component_sizes(flat.adjacency)
    seconds = SECONDS_PER_STEP * (nodes**1.5 * edges**0.5).sum()
    refuse_if_too_large("Greedy modularity", flat.adjacency, "multiplex_leiden", seconds)
    return Fit(cut(flat, greedy_merges(flat.adjacency), k))


def greedy_merges(adjacency: sp.csr_array, resolution: float = 1.0) -> Array:
    """The whole hierarchy of a symmetric matrix, down to its components."""
    if not adjacency.nnz:
        return np.empty((0, 2), np.int64)
    # igraph has no resolution, but self-loops give one. On every node, they raise the degrees;
    # on a node apart, they raise the total weight.
    if resolution > 1:
        adjacency = adjacency + sp.diags_array(adjacency.sum(axis=1) * (resolution - 1))
    elif resolution < 1:
        adjacency = sp.block_diag([adjacency, [[adjacency.sum() * (1 / resolution - 1)]]])
    ends, weights = edge_list(adjacency)
    graph = igraph_of(adjacency.shape[0], ends)
    merges, _ = ig.GraphBase.community_fastgreedy(graph, (weights / weights.mean()).tolist())
    return merges_by_node(graph.vcount(), merges)
