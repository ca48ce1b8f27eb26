"""What to ask next: hubs first, then the least sure nodes, in turn with unexplored pieces."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from nx_multicomm.methods.hubs import best_of_each
from nx_multicomm.methods.recommended.founders import Founders
from nx_multicomm.methods.recommended.regions import Regions
from nx_multicomm.methods.relabel import one_hot
from nx_multicomm.network import Array, Fit
from nx_multicomm.supervision.model import Belief, Constraints

# One question in this many goes to a piece that nothing is known about.
EXPLORE_EVERY = 3
# A community is compared with this many of its closest, unless there are too many communities.
CHECKS = 1


def agenda(
    fit: Fit,
    lead: Array,
    adjacency: sp.csr_array,
    regions: Regions,
    founders: Founders,
    constraints: Constraints,
    k: int | None,
) -> Belief:
    """`lead` is each node's log odds for its community over the runner-up."""
    doubt = -lead.astype(np.float64)
    reached = np.bincount(regions.pieces, (constraints.group >= 0) | (founders.column >= 0)) > 0
    unexplored = regions.piece_hubs[regions.suspects[~reached[regions.suspects]]]
    if len(constraints.answered) % EXPLORE_EVERY == 0:
        doubt[unexplored[:1]] = 0.5
    # A hub's label names a whole community, so the large ones go first.
    sizes = np.bincount(fit.labels)
    doubt[founders.guessed] = 1 + sizes[fit.labels[founders.guessed]] / len(doubt)
    typicality = regions.typicality + (founders.column >= 0)
    checks = _Checks(fit.labels, typicality, adjacency, constraints, surplus=k is not None and founders.count > k)
    return Belief(fit, doubt, typicality, checks)


class _Checks:
    """Pairs of communities that may be one, closest first. Worked out only if they are asked for."""

    def __init__(
        self, labels: Array, typicality: Array, adjacency: sp.csr_array, constraints: Constraints, surplus: bool
    ) -> None:
        self._labels, self._typicality, self._adjacency = labels, typicality, adjacency
        self._surplus = surplus

    def __iter__(self) -> Iterator[tuple[int, int]]:
        members = one_hot(self._labels)
        hubs = best_of_each(self._labels, self._typicality, members.shape[1])
        between = sp.coo_array(members.T @ (self._adjacency @ members))
        inside = between.diagonal()[between.row]
        closeness = np.where(between.row == between.col, 0, between.data / (inside + between.data + 1e-30))
        closest = best_of_each(between.row, closeness, len(hubs))
        for pair in np.argsort(-closeness, kind="stable"):
            if closeness[pair] > 0 and (self._surplus or closest[between.row[pair]] == pair or closeness[pair] > .3):
                yield int(hubs[between.row[pair]]), int(hubs[between.col[pair]])
