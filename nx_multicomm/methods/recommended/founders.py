"""Which communities there are, given the answers. Each is founded by one group of nodes.

Every label founds one. So does the hub of an unsupervised community that no answer has claimed,
and a node that the answers part from its community.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from nx_multicomm.methods.recommended.regions import Regions
from nx_multicomm.network import Array
from nx_multicomm.supervision.model import Constraints


@dataclass(frozen=True, eq=False)
class Founders:
    """`column` is each node's community if it is a founder, else -1.

    `barred` (answered groups x communities) marks those known to differ. `guessed` are the
    founders that stand for a community which no label has confirmed.
    """

    column: Array
    count: int
    barred: sp.csr_array
    guessed: Array


def found_communities(regions: Regions, constraints: Constraints, k: int | None) -> Founders:
    group, n = constraints.group, len(regions.labels)
    # Every node is in a unit: its answered group, or one of its own.
    unit = np.where(group >= 0, group, constraints.count + np.arange(n))
    founds = np.zeros(constraints.count + n, dtype=bool)
    founds[: constraints.count] = constraints.named

    claimed = np.bincount(regions.labels, regions.weight * founds[unit]) >= 1
    founds[unit[regions.hubs[~claimed]]] = True
    apart = _apart(constraints, len(founds))
    if not constraints.named.all():
        _join_communities(regions, constraints, unit, founds, apart)
        _part_pieces(regions, constraints, unit, founds, apart)
        for stray in np.flatnonzero((apart @ founds == founds.sum()) & ~founds):
            founds[stray] = apart[[stray]] @ founds == founds.sum()

    if k is not None and founds.sum() < k:
        # A community is missing. It is likeliest to be a piece that no answer has reached.
        reached = np.bincount(regions.pieces, founds[unit] | (group >= 0)) > 0
        spare = regions.suspects[~reached[regions.suspects]][: k - founds.sum()]
        founds[unit[regions.piece_hubs[spare]]] = True

    column = np.where(founds, np.cumsum(founds) - 1, -1)[unit]
    barred = apart[: constraints.count][:, np.flatnonzero(founds)]
    return Founders(column, int(founds.sum()), barred, np.flatnonzero((column >= 0) & ~constraints.labelled))


def _apart(constraints: Constraints, size: int) -> sp.csr_array:
    ends = np.concatenate([constraints.apart, constraints.apart[:, ::-1]]).T
    return sp.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(size, size))


def _pair_counts(
    regions: Regions, constraints: Constraints, of: Array, apart: sp.csr_array
) -> tuple[sp.csr_array, sp.csr_array]:
    """Between the regions `of`, the weight of the pairs known to be together, and to be apart."""
    rows = constraints.answered
    rows = rows[~constraints.labelled[rows]]
    weight, size = regions.weight[rows], of.max() + 1
    members = sp.csr_array((weight, (constraints.group[rows], of[rows])), (apart.shape[0], size))
    selves = sp.diags_array(np.bincount(of[rows], weight**2, size))
    return sp.csr_array(members.T @ members - selves), sp.csr_array(members.T @ apart @ members)


def _join_communities(
    regions: Regions, constraints: Constraints, unit: Array, founds: Array, apart: sp.csr_array
) -> None:
    """Drop a community's founder if pairs tie it to another about as often as to itself."""
    together, parted = _pair_counts(regions, constraints, regions.labels, apart)
    own, hubs, ties = together.diagonal(), unit[regions.hubs], sp.triu(together - parted, 1)
    needed = 0.5 + np.sqrt(np.maximum(own[ties.row] * own[ties.col], 0)) / 2
    for first, second in np.column_stack(ties.coords)[ties.data > needed]:
        kept, dropped = sorted((hubs[first], hubs[second]))
        if kept != dropped and founds[kept] and not apart[kept, dropped]:
            founds[dropped] &= dropped >= constraints.count or not constraints.named[dropped]


def _part_pieces(
    regions: Regions, constraints: Constraints, unit: Array, founds: Array, apart: sp.csr_array
) -> None:
    """Give a piece a founder if pairs part it from the rest of its community more than they tie."""
    together, parted = _pair_counts(regions, constraints, regions.pieces, apart)
    balance = sp.coo_array(parted - together)
    within = (regions.owners[balance.row] == regions.owners[balance.col]) & (balance.row != balance.col)
    dissent = np.bincount(balance.row[within], balance.data[within], len(regions.owners))
    settled = np.bincount(regions.pieces, founds[unit]) > 0
    dissenters = np.flatnonzero(np.diff(apart.indptr)[unit] > 0)
    for piece in regions.suspects[((dissent > 0.5) & ~settled)[regions.suspects]]:
        nodes = dissenters[regions.pieces[dissenters] == piece]
        founds[unit[nodes[regions.typicality[nodes].argmax()]]] = True
