"""Scaling a sparse matrix's rows and columns."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from nx_multicomm.network import Array


def degree_scales(degrees: Array) -> Array:
    """1 / sqrt(degree + mean degree). Without the mean, tiny components would stand out most."""
    return 1 / np.sqrt(degrees + (degrees.mean() or 1))


def scaled_both_ways(
    matrix: sp.csr_array, scales: Array, columns: Array | None = None
) -> sp.csr_array:
    """`diag(scales) @ matrix @ diag(columns or scales)`, sharing the indices of `matrix`."""
    values = matrix.data * scales.repeat(np.diff(matrix.indptr))
    values *= (scales if columns is None else columns).take(matrix.indices)
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def unit_sparse_rows(matrix: sp.csr_array) -> sp.csr_array:
    """The matrix with rows of length 1, sharing the indices of `matrix`."""
    values = matrix.data / np.abs(matrix.data).max(initial=np.finfo(matrix.dtype).tiny)
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    lengths = np.sqrt(np.bincount(rows, np.square(values), matrix.shape[0]))
    values /= np.where(lengths > 0, lengths, 1)[rows]
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
