"""GraphBLAS, SciPy and NumPy matrices, and graphblas-algorithms graphs, to arrays."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_multicomm.convert.edges import OwnLayer


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without the import: no object is of a class that was never loaded."""
    loaded = sys.modules.get(module)
    return isinstance(value, getattr(loaded, name, ()))


def is_graphblas_matrix(value: object) -> bool:
    return any(
        is_instance(value, "graphblas.core.matrix", name) for name in ("Matrix", "TransposedMatrix")
    )


def is_graphblas_graph(value: object) -> bool:
    return is_instance(value, "graphblas_algorithms", "Graph")


def is_matrix(value: object) -> bool:
    return isinstance(value, np.ndarray) or sp.issparse(value) or is_graphblas_matrix(value)


def graphblas_to_scipy(matrix: Any) -> sp.csr_array:
    starts, columns, values = matrix.to_csr()
    return sp.csr_array(
        (values, columns.astype(np.int64), starts.astype(np.int64)), shape=matrix.shape
    )


def from_matrix(
    name: Hashable, matrix: Any, weight: Hashable | None, nodes: Sequence[Hashable] | None
) -> OwnLayer:
    adjacency = _own_copy(name, matrix, weight)
    n = adjacency.shape[0]
    if nodes is not None and len(nodes) != n:
        raise ValueError(f"layer {name!r} has {n} rows, but nodes= lists {len(nodes)} nodes")
    return OwnLayer(range(n) if nodes is None else nodes, adjacency, not _is_symmetric(adjacency))


def from_graphblas_graph(name: Hashable, graph: Any, weight: Hashable | None) -> OwnLayer:
    adjacency = _own_copy(name, graph.matrix, weight)
    keys = graph.id_to_key
    nodes = [keys[row] for row in range(adjacency.shape[0])]
    return OwnLayer(nodes, adjacency, graph.is_directed() or not _is_symmetric(adjacency))


def _own_copy(name: Hashable, matrix: Any, weight: Hashable | None) -> sp.csr_array:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"layer {name!r} must be a square matrix, but its shape is {matrix.shape}")
    if is_graphblas_matrix(matrix):
        matrix = graphblas_to_scipy(matrix)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"layer {name!r} must hold real numbers, but its type is {matrix.dtype}")
    if sp.issparse(matrix):
        # To float first: repeated entries of a small integer type would overflow when summed.
        adjacency = sp.csr_array(matrix.astype(np.float64, copy=True))
    else:
        adjacency = sp.csr_array(np.asarray(np.ma.filled(matrix, 0), dtype=np.float64))
    adjacency.sum_duplicates()
    if not adjacency.data.all():
        adjacency.eliminate_zeros()
    if weight is None:
        adjacency.data[:] = 1
    return adjacency


def _is_symmetric(adjacency: sp.csr_array) -> bool:
    """Compare A x with A'x in wrapping integers, which is exact and needs no transpose.

    The weights' bits and a scrambled x make a false match as likely as a 64-bit hash collision.
    """
    bits = adjacency.data.view(np.uint64)
    folded = bits ^ (bits >> np.uint64(52))
    hashed = sp.csr_array((folded, adjacency.indices, adjacency.indptr), shape=adjacency.shape)
    probe = np.random.default_rng(0).integers(2**64, size=adjacency.shape[0], dtype=np.uint64)
    return np.array_equal(hashed @ probe, hashed.T @ probe)
