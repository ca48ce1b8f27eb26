"""NetworkX's functions on shortest paths, where a weight is a distance."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx
import numpy as np
from networkx.utils import create_py_random_state

from nx_multicomm.network import Array
from nx_multicomm.progress import progress

from .graphs import edges_of, node_sets

__all__ = ["edge_betweenness_centrality", "girvan_newman"]

# igraph takes path lengths that differ by a share of 1e-10 for equal.
WIDEST_RANGE = 1e9
# Edge visits in one call of igraph: about a second.
STEPS_PER_CALL = 5e7


def edge_betweenness_centrality(
    G: nx.Graph,
    k: int | None = None,
    normalized: bool = True,
    weight: Hashable | None = None,
    seed: Any = None,
) -> dict[tuple[Hashable, ...], float]:
    n, edges = len(G), edges_of(G, weight, in_order=True)
    lengths = edges.weights
    if lengths is not None and not lengths.max() < WIDEST_RANGE * lengths.min():
        raise NotImplementedError("distances must be positive, finite and within a factor of 1e9")
    sources = list(range(n)) if k is None else create_py_random_state(seed).sample(range(n), k)
    if not len(edges.sources):
        return {}

    # Of parallel edges only the shortest are used, and they share one link's betweenness.
    pairs, link = np.unique(edges.sources.astype(np.int64) * n + edges.targets, return_inverse=True)
    shortest, used = None, np.ones(len(link), dtype=bool)
    if lengths is not None:
        shortest = np.full(len(pairs), np.inf)
        np.minimum.at(shortest, link, lengths)
        used = lengths == shortest[link]
    load = _load(n, np.column_stack(np.divmod(pairs, n)), shortest, edges.directed, sources)
    load = used * (load / np.bincount(link, used))[link]

    if n > 1 and normalized:
        load *= (1 if edges.directed else 2) / (len(sources) * (n - 1))
    elif n > 1:
        load *= n / len(sources)
    return dict(zip(G.edges, load.tolist(), strict=True))


def _load(n: int, ends: Array, lengths: Array | None, directed: bool, sources: list[int]) -> Array:
    from nx_multicomm.methods.dendrogram import igraph_of

    graph = igraph_of(n, ends, directed)
    weights = None if lengths is None else (lengths / lengths.min()).tolist()
    batch = max(64, int(STEPS_PER_CALL / len(ends)))
    load = np.zeros(len(ends))
    for start in progress(range(0, len(sources), batch), "shortest paths"):
        some = sources[start : start + batch]
        load += graph.edge_betweenness(weights=weights, sources=None if len(some) == n else some)
    return load


def girvan_newman(
    G: nx.Graph, most_valuable_edge: Any = None
) -> Iterator[tuple[set[Hashable], ...]]:
    from nx_multicomm.methods.dendrogram import labels_after
    from nx_multicomm.methods.girvan_newman import splits

    if nx.is_empty(G):
        yield tuple(nx.connected_components(G))
        return
    nodes = list(G)
    edges = edges_of(nx.Graph(G) if G.is_directed() else G, None, in_order=True)
    ends = np.column_stack([edges.sources, edges.targets])
    labels = labels_after(len(nodes), ends).astype(np.int64)
    for label, (_, second) in enumerate(splits(len(nodes), ends), start=len(nodes)):
        labels[second] = label
        yield tuple(node_sets(nodes, labels))
