"""Other libraries' methods, with their default settings, but for Infomap's two levels.

Layers are given to them undirected and unweighted, and each attribute view as a layer that links
each node to its 15 nearest. Methods for one graph get the sum of the layers, scaled alike.
"""

from __future__ import annotations

import random
import warnings

import igraph as ig
import numpy as np
import scipy.sparse as sp
from shapes import symmetric
from sklearn.cluster import spectral_clustering
from sklearn.neighbors import kneighbors_graph

import nx_multicomm as mc

NEIGHBOURS = 15


def plain_layers(multiplex: mc.Multiplex) -> list[sp.csr_array]:
    """Row i is the node `multiplex.row_nodes[i]`."""
    network = multiplex.network
    layers = [symmetric(*layer.adjacency.nonzero(), network.n) for layer in network.layers]
    for view in network.views:
        rows = np.flatnonzero(view.has_data())
        metric = "cosine" if view.metric == "cosine" else "euclidean"
        sources, targets = kneighbors_graph(
            view.features[rows], NEIGHBOURS, metric=metric
        ).nonzero()
        layers.append(symmetric(rows[sources], rows[targets], network.n))
    return layers


def summed(layers: list[sp.csr_array]) -> sp.csr_array:
    return sum(layer / layer.sum() for layer in layers if layer.nnz) * layers[0].shape[0]


def as_igraph(matrix: sp.csr_array) -> ig.Graph:
    directed = (matrix != matrix.T).nnz > 0
    edges = sp.coo_array(matrix) if directed else sp.triu(matrix)
    ends = zip(edges.row.tolist(), edges.col.tolist(), strict=True)
    graph = ig.Graph(matrix.shape[0], ends, directed=directed)
    if (edges.data != 1).any():
        graph.es["weight"] = edges.data.tolist()
    return graph


def weights_of(graph: ig.Graph) -> str | None:
    return "weight" if graph.is_weighted() else None


# Each of these builds its library's input, and returns the call to time: seed -> labels.


def leidenalg_multiplex(layers, k=None):
    import leidenalg

    graphs = list(map(as_igraph, layers))
    kind, weights = leidenalg.ModularityVertexPartition, weights_of(graphs[0])
    return lambda seed: leidenalg.find_partition_multiplex(
        graphs, kind, weights=weights, seed=seed
    )[0]


def igraph_leiden(layers, k=None):
    graph = as_igraph(summed(layers) if len(layers) > 1 else layers[0])

    def run(seed):
        random.seed(seed)
        return graph.community_leiden("modularity", weights=weights_of(graph)).membership

    return run


def infomap_multilayer(layers, k=None):
    from infomap import Infomap

    def run(seed):
        model = Infomap(silent=True, two_level=True, seed=seed + 1)
        for number, layer in enumerate(layers):
            for source, target in np.column_stack(sp.triu(layer).nonzero()).tolist():
                model.add_multilayer_intra_link(number, source, target)
        model.run()
        states = [(node.node_id, node.module_id, node.flow) for node in model.nodes]
        return _heaviest(*zip(*states, strict=True), layers[0].shape[0])

    return run


def uunet_glouvain(layers, k=None):
    from uunet import multinet

    network = multinet.empty()
    multinet.add_layers(network, list(map(str, range(len(layers)))), [False] * len(layers))
    for number, layer in enumerate(layers):
        sources, targets = (list(map(str, ends)) for ends in sp.triu(layer).nonzero())
        names = [str(number)] * len(sources)
        edges = {"from_actor": sources, "from_layer": names, "to_actor": targets, "to_layer": names}
        multinet.add_edges(network, edges)

    def run(seed):
        found = multinet.glouvain(network)
        nodes = list(map(int, found["actor"]))
        return _heaviest(nodes, found["cid"], np.ones(len(nodes)), layers[0].shape[0])

    return run


def sklearn_spectral(layers, k):
    matrix = sp.csr_matrix(summed(layers))

    def run(seed):
        with warnings.catch_warnings(action="ignore"):
            return spectral_clustering(matrix, n_clusters=k, random_state=seed).tolist()

    return run


def _heaviest(nodes, communities, weights, n):
    """One community for each node, from one for each layer that it is in. Others stay alone."""
    votes = sp.csr_array((weights, (nodes, communities)), shape=(n, max(communities) + 1))
    return np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1), -1 - np.arange(n)).tolist()


PEERS = {
    "leidenalg multiplex": leidenalg_multiplex,
    "igraph Leiden": igraph_leiden,
    "Infomap multilayer": infomap_multilayer,
    "uunet glouvain": uunet_glouvain,
    "scikit-learn spectral (k)": sklearn_spectral,
}
