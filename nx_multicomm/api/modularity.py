"""Multiplex modularity, and the two functions that maximise it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import igraph as ig
import numpy as np

from nx_multicomm.api.arguments import as_generator
from nx_multicomm.api.docs import shared_docs
from nx_multicomm.api.driver import prepare
from nx_multicomm.api.resolution import check_resolution
from nx_multicomm.communities import Communities
from nx_multicomm.convert.from_igraph import vertex_names
from nx_multicomm.convert.nodes import NodeIndex
from nx_multicomm.methods.neighbour_layers import views_as_layers
from nx_multicomm.metrics import node_labels
from nx_multicomm.network import Array, Fit


@shared_docs
def multiplex_leiden(
    layers: Any,
    resolution: Any = 1,
    *,
    attributes: Any = None,
    nodes: Any = None,
    weight: Hashable | None = "weight",
    layer_weights: Any = None,
    seed: Any = None,
    backend: str | None = None,
) -> Communities:
    """Find connected communities of high `multiplex_modularity` with the Leiden algorithm.

    Edge direction is used: a directed layer has the directed null model. Each community is
    connected in the union of the layers, direction aside. An attribute view counts as a layer that
    links each node to its nearest neighbours.

    Parameters
    ----------
    {layers}
    resolution : float, list or dict
        Higher values give smaller communities. A list has one value per layer. A dict names
        layers and views; the rest are 1.
    {inputs}
    {seed}

    Returns
    -------
    Communities

    References
    ----------
    Traag, Waltman and van Eck (2019), From Louvain to Leiden: guaranteeing well-connected
    communities.

    Examples
    --------
    >>> import networkx as nx, nx_multicomm as mc
    >>> layers = {"work": nx.barbell_graph(4, 0), "sport": nx.caveman_graph(2, 4)}
    >>> sorted(map(sorted, mc.multiplex_leiden(layers, seed=0)))
    [[0, 1, 2, 3], [4, 5, 6, 7]]
    """
    from nx_multicomm.methods.leiden import leiden

    return _maximise(
        leiden,
        layers,
        resolution,
        seed,
        attributes=attributes,
        nodes=nodes,
        weight=weight,
        layer_weights=layer_weights,
        backend=backend,
    )


@shared_docs
def multiplex_louvain(
    layers: Any,
    resolution: Any = 1,
    *,
    attributes: Any = None,
    nodes: Any = None,
    weight: Hashable | None = "weight",
    layer_weights: Any = None,
    seed: Any = None,
    backend: str | None = None,
) -> Communities:
    """Find communities of high `multiplex_modularity` with the Louvain algorithm.

    Faster than `multiplex_leiden`, for a little less modularity, and a community may be
    disconnected. Edge direction is used: a directed layer has the directed null model. An
    attribute view counts as a layer that links each node to its nearest neighbours.

    Parameters
    ----------
    {layers}
    resolution : float, list or dict
        Higher values give smaller communities. A list has one value per layer. A dict names
        layers and views; the rest are 1.
    {inputs}
    {seed}

    Returns
    -------
    Communities

    References
    ----------
    Blondel, Guillaume, Lambiotte and Lefebvre (2008), Fast unfolding of communities in large
    networks.

    Examples
    --------
    >>> import networkx as nx, nx_multicomm as mc
    >>> layers = {"work": nx.barbell_graph(4, 0), "sport": nx.caveman_graph(2, 4)}
    >>> sorted(map(sorted, mc.multiplex_louvain(layers, seed=0)))
    [[0, 1, 2, 3], [4, 5, 6, 7]]
    """
    from nx_multicomm.methods.louvain import louvain

    return _maximise(
        louvain,
        layers,
        resolution,
        seed,
        attributes=attributes,
        nodes=nodes,
        weight=weight,
        layer_weights=layer_weights,
        backend=backend,
    )


@shared_docs
def multiplex_modularity(
    layers: Any,
    communities: Any,
    resolution: Any = 1,
    *,
    attributes: Any = None,
    nodes: Any = None,
    weight: Hashable | None = "weight",
    layer_weights: Any = None,
    backend: str | None = None,
) -> float:
    """The weighted mean of the layers' own modularities, whatever their sizes.

    Each layer's modularity is NetworkX's, so edge direction is used. Edgeless layers are skipped,
    and the result is 0 if there is no other. An attribute view counts as a layer that links each
    node to its nearest neighbours.

    Parameters
    ----------
    {layers}
    communities : list of sets, mapping from node to label, or igraph.VertexClustering
        A partition of all the nodes.
    resolution : float, list or dict
        Higher values give smaller communities. A list has one value per layer. A dict names
        layers and views; the rest are 1.
    {inputs}

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, nx_multicomm as mc
    >>> layers = [nx.caveman_graph(2, 3), nx.Graph([(0, 1), (2, 3)])]
    >>> mc.multiplex_modularity(layers, [{0, 1, 2}, {3, 4, 5}])
    0.1875
    """
    from nx_multicomm.methods.modularity import modularity

    prepared = prepare(
        layers,
        attributes=attributes,
        nodes=nodes,
        weight=weight,
        layer_weights=layer_weights,
        backend=backend,
    )
    resolution = check_resolution(resolution, prepared.multiplex.network)
    labels = _row_labels(communities, prepared.multiplex.index)
    return modularity(views_as_layers(prepared.network), labels, resolution)


def _maximise(
    optimise: Callable[..., Array], layers: Any, resolution: Any, seed: Any, **inputs: Any
) -> Communities:
    prepared = prepare(layers, **inputs)
    resolution = check_resolution(resolution, prepared.multiplex.network)
    rng = as_generator(seed)
    # The optimiser leaves a node without links alone, so there is no need to set those aside.
    labels = optimise(views_as_layers(prepared.network), rng, resolution)
    return prepared.result(Fit(labels), None)


def _row_labels(communities: Any, index: NodeIndex) -> Array:
    if isinstance(communities, ig.VertexClustering):
        names = vertex_names("communities", communities.graph)
        communities = dict(zip(names, communities.membership, strict=True))
    label_of = node_labels(communities, "communities")
    try:
        labels = list(map(label_of.__getitem__, index.by_row.tolist()))
    except KeyError as missing:
        raise ValueError(f"the node {missing} is in none of the communities") from None
    if len(label_of) > len(labels):
        stranger = next(node for node in label_of if node not in index.row_of)
        raise ValueError(f"communities has the node {stranger!r}, which is in no layer")
    code = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return np.fromiter(map(code.__getitem__, labels), np.uint32, len(labels))
