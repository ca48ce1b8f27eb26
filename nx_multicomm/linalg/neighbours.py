"""Each node's nearest neighbours in an attribute view or an embedding."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..network import Array, View
from .dense import map_rows


def nearest_neighbours(source: View | Array, count: int) -> sp.csr_array:
    """An n x n matrix whose row u holds 1 for each of up to `count` other nodes nearest to u."""
    view = source if isinstance(source, View) else None
    points: Any = view.features if view else source
    n = points.shape[0]
    nodes = np.flatnonzero(view.has_data()) if view else np.arange(n)
    points = points[nodes].astype(np.float32)
    count = min(count, len(nodes) - 1)
    if count < 1:
        return sp.csr_array((n, n))
    sparse = sp.issparse(points)
    squares = (points * points).sum(axis=1)
    if sparse:
        points = sp.diags_array(squares**-0.5) @ points

    def search(rows: slice) -> tuple[Array, Array]:
        scores = points[rows] @ points.T
        scores = scores.toarray() if sparse else scores - squares / 2
        own = np.arange(rows.start, rows.stop)
        scores[own - rows.start, own] = -np.inf
        best = np.argpartition(-scores, count - 1)[:, :count]
        keep = np.take_along_axis(scores, best, 1) > (0 if sparse else -np.inf)
        return np.repeat(own, keep.sum(axis=1)), best[keep]

    parts = map_rows(search, len(nodes), len(nodes))
    sources, targets = (nodes[np.concatenate(side)] for side in zip(*parts, strict=True))
    return sp.csr_array((np.ones(len(sources)), (sources, targets)), (n, n))
