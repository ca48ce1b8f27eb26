"""Leading eigenpairs of a symmetric operator, by Chebyshev-filtered subspace iteration.

Unlike Lanczos it multiplies whole blocks, which GraphBLAS does several times faster per vector,
and it finds repeated eigenvalues (one per component, say) without special care.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..network import Array
from ..progress import progress
from .dense import gram, map_rows, repeatable_blas, times

Apply = Callable[[Array], Array]

DENSE_SIZE = 300
LANCZOS_STEPS = 12
FIRST_DEGREE = 6


@repeatable_blas()
def leading_eigenpairs(
    apply: Apply,
    n: int,
    count: int,
    rng: np.random.Generator,
    *,
    tolerance: float = 1e-2,
    max_products: int = 200,
    dtype: Any = np.float32,
    start: Array | None = None,
) -> tuple[Array, Array]:
    """The `min(count, n)` largest eigenvalues, descending, and their orthonormal vectors.

    `apply` maps an n x b block of `dtype` to a new one. The work stops when every residual is
    within `tolerance` of the last eigenvalue's distance from the bottom of the spectrum, or after
    `max_products` products. The defaults suit clustering. `start` holds guesses, as columns.
    """
    count = min(count, n)
    width = 8 * -(-(count + max(3, count // 8)) // 8)  # spare columns, up to whole SIMD registers
    if n <= max(DENSE_SIZE, 4 * width):
        values, vectors = np.linalg.eigh(apply(np.eye(n, dtype=dtype)).astype(np.float64))
        return values[::-1][:count], vectors[:, ::-1][:, :count].astype(dtype, order="C")

    bottom, top = _spectrum_bounds(apply, n, rng, dtype)
    block = rng.random((n, width), dtype=dtype)
    block -= 0.5
    if start is not None:
        block[:, : min(start.shape[1], count)] = start[:, :count]
    values, block, image = _ritz_pairs(apply, block, rng)
    # A filter may stretch one direction this much more than another before rounding loses it.
    stretch = 0.5 / np.sqrt(np.finfo(dtype).eps)
    products, degree = 1, FIRST_DEGREE
    for _ in progress(range(max_products), "eigenvectors"):
        top = max(top, values[0])
        cut = max(values[-1], bottom + 0.05 * (top - bottom))
        floor = 30 * np.finfo(dtype).eps * max(top, -bottom)
        allowed = max(tolerance * (values[count - 1] - bottom) / 2, floor)
        worst = _residuals(block, image, values)[:count].max()
        if worst <= allowed or products >= max_products or cut <= bottom:
            break
        growth = np.arccosh(max(1 + 2 * (top - cut) / (cut - bottom), 1 + 1e-9))
        steps = int(max(1, min(degree, np.log(2 * stretch) / growth, max_products - products)))
        block = _filtered(apply, block, image, bottom, cut, steps)
        values, block, image = _ritz_pairs(apply, block, rng)
        bottom = min(bottom, values[-1])
        products += steps
        degree = max(FIRST_DEGREE, products // 2)
    return values[:count], np.ascontiguousarray(block[:, :count])


def _spectrum_bounds(
    apply: Apply, n: int, rng: np.random.Generator, dtype: Any
) -> tuple[float, float]:
    """Estimates of the least and the greatest eigenvalue, from a few Lanczos steps."""
    vector = rng.standard_normal(n)
    vector /= np.linalg.norm(vector)
    previous = np.zeros(n)
    diagonal, beside = [], [0.0]
    for _ in range(LANCZOS_STEPS):
        image = apply(vector[:, None].astype(dtype))[:, 0].astype(np.float64)
        diagonal.append(image @ vector)
        size = np.linalg.norm(image)
        image -= diagonal[-1] * vector + beside[-1] * previous
        beside.append(float(np.linalg.norm(image)))
        if beside[-1] <= 1e-5 * size:
            break
        previous, vector = vector, image / beside[-1]
    values, vectors = np.linalg.eigh(np.diag(diagonal) + np.diag(beside[1:-1], -1))
    margin = beside[-1] * abs(vectors[-1, 0]) + 0.005 * (values[-1] - values[0])
    return values[0] - margin, values[-1]


def _filtered(
    apply: Apply, block: Array, image: Array, low: float, high: float, degree: int
) -> Array:
    """The Chebyshev polynomial that is small on [low, high], of the operator, times `block`."""
    centre, radius = float(high + low) / 2, float(high - low) / 2

    def advance(image: Array, current: Array, previous: Array | None) -> Array:
        def update(rows: slice) -> None:
            part = image[rows]
            part -= centre * current[rows]
            part *= (1 if previous is None else 2) / radius
            if previous is not None:
                part -= previous[rows]

        map_rows(update, *image.shape)
        return image

    previous, current = block, advance(image, block, None)
    for _ in range(degree - 1):
        previous, current = current, advance(apply(current), current, previous)
    return current


def _ritz_pairs(apply: Apply, block: Array, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """The best eigenvalues and vectors within the span of `block`, and the vectors' images."""
    whitening, lost = _whitening(block)
    block = times(block, whitening)
    if lost.any():
        block[:, lost] = rng.standard_normal((len(block), lost.sum()), dtype=block.dtype)
    image = apply(block)
    whitening, _ = _whitening(block)  # once more, as the first pass leaves rounding errors
    values, rotation = np.linalg.eigh(whitening.T @ gram(block, image) @ whitening)
    rotation = whitening @ rotation[:, ::-1]
    block = times(block, rotation)
    return values[::-1], block, times(image, rotation)


def _whitening(block: Array) -> tuple[Array, Array]:
    """The matrix that makes the columns orthonormal, and which of them it leaves as mere noise."""
    products = gram(block)
    lengths = np.sqrt(np.maximum(products.diagonal(), np.finfo(block.dtype).tiny))
    values, vectors = np.linalg.eigh(products / np.outer(lengths, lengths))
    least = np.finfo(block.dtype).eps
    return vectors / np.sqrt(np.maximum(values, least)) / lengths[:, None], values < least


def _residuals(block: Array, image: Array, values: Array) -> Array:
    scales = values.astype(block.dtype)

    def squares(rows: slice) -> Array:
        error = image[rows] - block[rows] * scales
        return np.einsum("ij,ij->j", error, error)

    return np.sqrt(np.sum(map_rows(squares, *block.shape), axis=0))
