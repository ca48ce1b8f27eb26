"""NetworkX graphs to arrays."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import chain, islice
from typing import Any

import networkx as nx
import numpy as np
import scipy.sparse as sp

from nx_multicomm.convert.edges import EdgeArrays, OwnLayer, as_weights, edge_matrix, index_type


def from_networkx(name: Hashable, graph: nx.Graph, weight: Hashable | None) -> OwnLayer:
    """Read the adjacency dicts directly, which is several times as fast as NetworkX's export."""
    nodes = list(graph)
    n = len(nodes)
    position = dict(zip(nodes, range(n), strict=True)).__getitem__
    if graph.is_multigraph():
        adjacency = _parallel_edges(name, graph, weight, position)
    else:
        rows = list(map(graph._adj.__getitem__, nodes))
        starts = np.concatenate([[0], np.cumsum(np.fromiter(map(len, rows), np.int64, n))])
        count = int(starts[-1])
        index = index_type(max(n, count))
        targets = np.fromiter(map(position, chain.from_iterable(rows)), index, count)
        if weight is None:
            weights = np.ones(count)
        else:
            values = [data.get(weight, 1) for row in rows for data in row.values()]
            edges = ((u, v) for u, row in zip(nodes, rows, strict=True) for v in row)
            weights = as_weights(values, name, lambda at: next(islice(edges, at, None)))
        adjacency = sp.csr_array((weights, targets, starts.astype(index)), shape=(n, n))
    return OwnLayer(nodes, adjacency, graph.is_directed(), _node_data(graph))


def _parallel_edges(
    name: Hashable, graph: nx.MultiGraph, weight: Hashable | None, position: Any
) -> sp.coo_array:
    edges = list(graph.edges(data=True))
    sources = np.array([position(edge[0]) for edge in edges])
    targets = np.array([position(edge[1]) for edge in edges])
    weights = None
    if weight is not None:
        values = [edge[2].get(weight, 1) for edge in edges]
        weights = as_weights(values, name, lambda at: edges[at][:2])
    return edge_matrix(EdgeArrays(sources, targets, weights, graph.is_directed()), len(graph))


def _node_data(graph: nx.Graph) -> dict[Hashable, dict[Hashable, Any]]:
    columns: dict[Hashable, dict[Hashable, Any]] = {}
    if any(graph._node.values()):
        for node, data in graph._node.items():
            for key, value in data.items():
                columns.setdefault(key, {})[node] = value
    return columns
