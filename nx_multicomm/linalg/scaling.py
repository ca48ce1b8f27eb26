"""Normalising sparse matrices by degree."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ..network import Array


def degree_scales(degrees: Array) -> Array:
    """1 / sqrt(degree + mean degree). Without the mean, tiny components would stand out most."""
    return 1 / np.sqrt(degrees + (degrees.mean() or 1))


def scaled(matrix: sp.csr_array, rows: Array, columns: Array) -> sp.csr_array:
    """`diag(rows) @ matrix @ diag(columns)`, sharing the indices of `matrix`."""
    values = matrix.data * rows.repeat(np.diff(matrix.indptr))
    values *= columns[matrix.indices]
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
