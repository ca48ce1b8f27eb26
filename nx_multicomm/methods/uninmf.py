"""UniNMF: a non-negative factorisation of the unified graph."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ..linalg.dense import repeatable_blas
from ..linalg.products import scaled_both_ways
from ..memory import require_memory
from ..network import Array, Fit, Network
from .nmf import Factorisation
from .spectral_start import spectral_start
from .unified import unified_neighbours


@repeatable_blas()
def uninmf(network: Network, k: int, rng: np.random.Generator, count: int | None = None) -> Fit:
    require_factor_memory(network.n, k)
    factors = factorise(normalised(unified_links(network, count)), k, rng)
    membership = strengths(factors.left, factors.right)
    return Fit(membership.argmax(axis=1), membership)


def require_factor_memory(n: int, k: int) -> None:
    require_memory(40 * n * k, f"factorising {n:,} nodes with k = {k:,}")


def unified_links(network: Network, count: int | None) -> sp.csr_array:
    """The unified graph without direction: a link weighs 2 if both its ends chose it, else 1."""
    chosen = unified_neighbours(network, count).astype(np.float32)
    return chosen + chosen.T


def normalised(links: sp.csr_array) -> sp.csr_array:
    """Each link over the geometric mean of its ends' degrees, so that hubs take no factor."""
    scales = 1 / np.sqrt(np.maximum(links.sum(axis=1), np.float32(1e-30)))
    return scaled_both_ways(links, scales)


def factorise(matrix: sp.csr_array, k: int, rng: np.random.Generator) -> Factorisation:
    """A rank-k factorisation of a symmetric matrix, from a spectral start."""
    factors = Factorisation(matrix)
    factors.start(spectral_start(factors.operator.__matmul__, matrix.shape[0], k, rng))
    return factors.solve()


def strengths(left: Array, right: Array) -> Array:
    """How much of each node's links each pair of columns explains, whatever their scales."""
    return left * right.sum(axis=0) + right * left.sum(axis=0)
