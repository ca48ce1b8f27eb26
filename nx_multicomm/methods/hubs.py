"""The paper's hubs (a community's surest nodes) and boundary (its least sure), from memberships."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..jit import kernel
from ..linalg.dense import gram, map_rows
from ..linalg.products import Operator
from ..network import Array, Fit
from ..supervision.model import Belief

EXPLORE_EVERY = 2
DIFFUSION_STEPS = 4
# A node with this lead over its second community is not on a boundary.
SURE = 0.6
CHECKS = 3
MISPLACED = 0.2


def read_belief(shares: Array, verified: Array, links: Operator, state: Any) -> Belief:
    """What to ask next, given each node's `shares` and the nodes already `verified`."""
    count = shares.shape[1]
    parts = map_rows(lambda rows: certainty(shares[rows]), *shares.shape)
    labels, doubt, typicality = map(np.concatenate, zip(*parts, strict=True))
    merit = typicality.copy()
    merit[verified] = 1
    hubs = best_of_each(labels, merit, count)
    # A community that is missing hides inside another, and so does any fault that leaves no doubt.
    searching = (hubs < 0).any() or np.delete(doubt, verified).max(initial=-1) < -SURE
    first = []
    if searching and 0 < len(verified) < len(shares) and len(verified) % EXPLORE_EVERY == 0:
        remote = _most_remote(links, verified)
        doubt[remote] = 0.5
        first.append((remote, int(hubs[labels[remote]])))
    # A hub's label names a whole community, so hubs are asked about before the boundary.
    doubt[np.setdiff1d(hubs[hubs >= 0], verified)] = 1

    def checks() -> list[tuple[int, int]]:
        # A node refused by the community of all its links shows that two others must be one.
        pull = (links @ shares)[verified]
        misplaced = pull[np.arange(len(verified)), labels[verified]] < MISPLACED * pull.sum(axis=1)
        return (
            _overlapping_hubs(shares, hubs, CHECKS if searching or misplaced.any() else 1) + first
        )

    return Belief(Fit(labels, shares), doubt, typicality, checks, state)


def leaders(values: Any) -> tuple[Array, Array]:
    """Each row's highest column, and its lead over the runner-up. `values` is dense or CSR."""
    if sp.issparse(values):
        columns, starts, values = values.indices, values.indptr, values.data
    else:
        columns, starts = None, np.arange(len(values) + 1) * values.shape[1]
    best, lead = _leaders(
        values.ravel().astype(np.float32, copy=False),
        starts.astype(np.int64),
        0.0 if columns is not None else -1e9,
    )
    return (best - starts[:-1] if columns is None else columns[best]), lead


@kernel
def _leaders(values: Array, starts: Array, floor: float) -> tuple[Array, Array]:
    best, lead = starts[:-1].copy(), np.zeros(len(starts) - 1)
    for row in range(len(best)):
        first, second = floor, floor
        for entry in range(starts[row], starts[row + 1]):
            second = max(second, min(first, values[entry]))
            if values[entry] > first:
                first, best[row] = values[entry], entry
        lead[row] = first - second
    return best, lead


def certainty(shares: Array) -> tuple[Array, Array, Array]:
    """Each row's community, minus its lead over the runner-up, and minus its entropy."""
    labels, lead = leaders(shares)
    doubt = -np.minimum(lead, 1).astype(np.float32)  # a lone community leads by its whole share
    return labels, doubt, np.einsum("ij,ij->i", shares, np.log(shares + np.float32(1e-30)))


def best_of_each(labels: Array, merit: Array, count: int) -> Array:
    """The node of highest merit in each community, or -1 where there is none."""
    merit = merit.astype(np.float64)
    highest = np.full(count, -np.inf)
    np.maximum.at(highest, labels, merit)
    nodes = np.flatnonzero(merit == highest[labels])
    best = np.full(count, -1)
    best[labels[nodes]] = nodes
    return best


def _overlapping_hubs(shares: Array, hubs: Array, count: int) -> list[tuple[int, int]]:
    """Pair each hub with those of the `count` communities it overlaps most: they may be one."""
    overlap = gram(shares)[np.ix_(hubs >= 0, hubs >= 0)]
    sizes, hubs = np.sqrt(overlap.diagonal()) + 1e-20, hubs[hubs >= 0]
    overlap /= np.outer(sizes, sizes)
    np.fill_diagonal(overlap, -1)
    closest = np.argsort(-overlap, axis=1, kind="stable")[:, : min(count, len(hubs) - 1)]
    order = np.argsort(-np.take_along_axis(overlap, closest, axis=1), axis=None, kind="stable")
    firsts = hubs.repeat(closest.shape[1])
    return list(zip(firsts[order].tolist(), hubs[closest.ravel()[order]].tolist(), strict=True))


def _most_remote(links: Operator, verified: Array) -> int:
    """The node that a diffusion from the verified ones reaches least, for its degree."""
    reach = np.zeros((links.shape[0], 2), np.float32)
    reach[verified, 0] = reach[:, 1] = 1
    for _ in range(DIFFUSION_STEPS):
        reach += links @ reach
    reach[verified, 0] = np.inf
    return int((reach[:, 0] / reach[:, 1]).argmin())
