"""Coordinates in which nodes that are likely to share a label lie close together."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.network import Array, Network, View
from nx_multicomm.linalg.dense import gram, times, unit_rows
from nx_multicomm.linalg.products import Operator
from nx_multicomm.linalg.scaling import scaled_both_ways
from nx_multicomm.methods.blockmodel.profiles import damped, unit_features
from nx_multicomm.neighbours.layer_features import layer_views

AXES = 96
# A block of coordinates holds about this many numbers at most, so large networks have fewer axes.
MOST_ENTRIES = 8_000_000
WALK_STEPS = 8


def embedding(
    network: Network,
    graph: sp.csr_array,
    shares: Mapping[Hashable, float],
    rng: np.random.Generator,
) -> Array:
    """Two blocks side by side, with a mean square length of 1 in all.

    The first says where a lazy random walk on `graph` leads from each node. The second holds the
    principal components of its links and attributes in `network`, whose sources have `shares`.
    """
    axes = min(AXES, max(MOST_ENTRIES // network.n, AXES // 6))
    walk = _lazy_walk(graph)
    basis = _orthonormal(walk(rng.standard_normal((network.n, axes), dtype=np.float32)))
    diffused = unit_rows(_centred(walk(basis)))
    components = _principal_components(_similarity(network, shares), basis)
    return np.hstack([diffused, components]) * np.float32(0.5**0.5)


def _lazy_walk(graph: sp.csr_array) -> Callable[[Array], Array]:
    step = Operator(scaled_both_ways(graph, (graph.sum(axis=1) + 1e-9) ** -0.5))

    def walk(block: Array) -> Array:
        for _ in range(WALK_STEPS):
            block = (block + step @ block) / 2
        return block

    return walk


def _similarity(network: Network, shares: Mapping[Hashable, float]) -> Callable[[Array], Array]:
    """The product with the centred n x n matrix of cosines, summed over the sources."""
    sparse: list[Any] = [sp.csr_array((network.n, 0), dtype=np.float32)]
    dense = [np.zeros((network.n, 0), np.float32)]
    for view in _views(network):
        # A source that the unsupervised fit passed over may be the one that the labels follow.
        scale = np.float32((shares.get(view.name, 0) + 1 / len(network.sources)) ** 0.5)
        if view.metric == "cosine":
            sparse.append(unit_features(damped(view)).astype(np.float32) * scale)
        else:
            dense.append(unit_rows(view.features).astype(np.float32) * scale)
    rows, points = sp.hstack(sparse, format="csr"), np.hstack(dense)
    forward, backward = Operator(rows), Operator(rows.T)

    def product(block: Array) -> Array:
        block = _centred(block)
        return _centred(forward @ (backward @ block) + times(points, gram(points, block)))

    return product


def _views(network: Network) -> Iterator[View]:
    for layer in network.layers:
        if layer.signed:
            # Foes of the same nodes are alike, though foes of each other are not.
            foes = sp.csr_array((-layer.undirected()).maximum(0))
            if foes.nnz:
                yield View(layer.name, foes, "cosine", layer.present)
            layer = replace(layer, adjacency=sp.csr_array(layer.adjacency.maximum(0)))
        if layer.adjacency.nnz:
            yield from layer_views(layer)
    yield from network.views


def _principal_components(similarity: Callable[[Array], Array], start: Array) -> Array:
    """Nystrom's approximation, after one step of subspace iteration from `start`."""
    basis = _orthonormal(similarity(start))
    image = similarity(basis)
    components = times(image, _inverse_root(gram(basis, image)))
    return components / np.float32(np.linalg.norm(components) / len(components) ** 0.5 + 1e-30)


def _orthonormal(block: Array) -> Array:
    return times(block, _inverse_root(gram(block)))


def _inverse_root(matrix: Array) -> Array:
    """R with R.T @ matrix @ R = I, without the directions that are lost in rounding."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-6 * values.max(initial=1e-6)
    return vectors[:, kept] / np.sqrt(values[kept])


def _centred(block: Array) -> Array:
    return block - block.mean(axis=0, dtype=np.float64).astype(np.float32)
