"""Newman's bisection along the leading eigenvector of the multiplex modularity matrix."""

from __future__ import annotations

from functools import partial

import numpy as np
import scipy.sparse as sp

from ..linalg.eigen import leading_eigenpairs
from ..linalg.products import Operator
from ..network import Array, Fit, Network
from .bisection import divide
from .flatten import Flat


def leading_eigenvector(network: Network, k: int | None, rng: np.random.Generator) -> Fit:
    return Fit(divide(Flat.of(network), k, partial(_leading_vector, rng=rng)))


def _leading_vector(part: Flat, rng: np.random.Generator) -> Array:
    """Within a community, the modularity matrix has its row sums taken off the diagonal."""
    scale = part.n / part.adjacency.data.sum()
    left = sp.hstack([part.outgoing, part.incoming], format="csr") * (scale / 2)
    right = sp.hstack([part.incoming, part.outgoing], format="csr")
    row_sums = scale * part.adjacency.sum(axis=1) - left @ right.sum(axis=0)
    links = Operator(part.adjacency * scale - sp.diags_array(row_sums))
    left, right = left.astype(np.float32), right.astype(np.float32).T

    def apply(block: Array) -> Array:
        image = links @ block
        image -= left @ (right @ block)
        return image

    return leading_eigenpairs(apply, part.n, 1, rng)[1][:, 0]
