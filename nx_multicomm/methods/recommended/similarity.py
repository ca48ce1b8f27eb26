"""How alike two nodes are, as a kernel that is applied by sparse products and never formed."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import scipy.sparse as sp

from nx_multicomm.linalg.dense import gram, times
from nx_multicomm.linalg.products import Operator
from nx_multicomm.linalg.scaling import scaled_both_ways
from nx_multicomm.methods.layer_features import all_views
from nx_multicomm.methods.recommended.profiles import damped, unit_features
from nx_multicomm.methods.recommended.regions import Regions
from nx_multicomm.methods.relabel import one_hot
from nx_multicomm.network import Array, Network

WALK_STEPS = 4
PROBES = 64
# The weight of each part. The walk's is 1.
FEATURES, COMMUNITY, PIECE = 1.0, 0.3, 0.1


class Similarity:
    """`Similarity(...) @ block`, for the sum of four kernels.

    They say that two nodes are a short walk apart, have the same contacts and attributes, are in
    one community of the unsupervised fit, and are in one piece of it.
    """

    def __init__(
        self,
        network: Network,
        adjacency: sp.csr_array,
        shares: dict[Hashable, float],
        regions: Regions,
        rng: np.random.Generator,
    ) -> None:
        self.n = n = network.n
        degree = adjacency.sum(axis=1) + np.float32(1e-9)
        self._step = Operator(scaled_both_ways(adjacency, degree**-0.5) / 2 + sp.eye_array(n) / 2)
        self._stationary = np.sqrt(degree / degree.sum()).astype(np.float32)[:, None]
        probes = rng.choice(np.array([-1, 1], np.float32), (n, PROBES))
        reach = np.square(self._walk(probes, WALK_STEPS // 2)).mean(axis=1, keepdims=True)
        self._scales = 1 / np.sqrt(reach + np.float32(1e-4))

        views = [view for view in all_views(network) if view.metric == "cosine"]
        views = [view for view in views if shares.get(view.name) and view.features.nnz]
        weights = np.sqrt([shares[view.name] for view in views])
        weights *= FEATURES * sum({view.name: shares[view.name] for view in views}.values()) / max(weights.sum(), 1e-9)
        blocks = [unit_features(damped(v)) * w**0.5 for v, w in zip(views, weights, strict=True)]
        blocks.append(one_hot(regions.pieces) * PIECE**0.5)
        features = sp.hstack(blocks, format="csr", dtype=np.float32)
        self._forward, self._backward = Operator(features), Operator(features.T)
        self._communities = regions.membership

    def __matmul__(self, block: Array) -> Array:
        image = self._walk(self._scales * block, WALK_STEPS)
        image *= self._scales
        image += self._forward @ (self._backward @ block)
        image += times(self._communities, COMMUNITY * gram(self._communities, block))
        return image

    def _walk(self, block: Array, steps: int) -> Array:
        """A lazy random walk, less the part that reaches everywhere."""
        block = block - self._stationary * gram(self._stationary, block).astype(np.float32)
        for _ in range(steps):
            block = self._step @ block
        return block
