"""Nearest neighbours by cosine among sparse rows."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ..jit import kernel
from ..network import Array
from ..parallel import spread_rows
from .postings import (
    LEAST_BOUND,
    UNBOUNDED,
    Postings,
    build_postings,
    rescore,
    scan,
    scan_lengths,
    sort_strongest_first,
)
from .shortlist import empty_shortlists, least_effort, offer, probe_nodes, recall

# The search is exact if it reads no more index entries than this, in all or for each node.
EXACT_WORK = 3e8
EXACT_WORK_PER_NODE = 3_000
MAX_BOUND = 4_096
# The holders read for each feature, per candidate whose similarity is then worked out in full.
READ_PER_CANDIDATE = 2


def sparse_neighbours(features: sp.csr_array, count: int, exact: bool = False) -> Array:
    """For each row, up to `count` other rows of greatest positive cosine, padded with -1."""
    n = features.shape[0]
    postings = build_postings([features])
    work, bound = scan_lengths(postings), UNBOUNDED
    if not exact and work.sum() > max(EXACT_WORK, EXACT_WORK_PER_NODE * n):
        sort_strongest_first(postings)
        probes = probe_nodes(np.arange(n))
        best = _search(probes, postings, count, UNBOUNDED)[0]
        bounds = [LEAST_BOUND << step for step in range((MAX_BOUND // LEAST_BOUND).bit_length())]
        bound = least_effort(
            (bound, recall(_search(probes, postings, count, bound)[0], best)) for bound in bounds
        )
        work = scan_lengths(postings, bound)
    parts = spread_rows(_search, work + n / 1000, (postings, count, bound), "neighbours")
    return np.concatenate([nodes for _, nodes in parts])


def _search(rows: Array, postings: Postings, count: int, bound: int) -> tuple[Array, Array]:
    n = len(postings.row_starts) - 1
    width = 1 if bound == UNBOUNDED else max(bound // READ_PER_CANDIDATE, 2 * count)
    found = empty_shortlists(len(rows), count)
    lists = np.full(n, -1, np.int32), np.empty(n + 1, np.int32), np.empty(n + 1)
    spread = np.zeros(len(postings.feature_starts))
    _fill(postings, rows, bound, *found, *empty_shortlists(1, width), *lists, spread)
    return found


@kernel
def _fill(
    postings: Postings,
    rows: Array,
    bound: int,
    scores: Array,
    found: Array,
    rough_scores: Array,
    candidates: Array,
    places: Array,
    nodes: Array,
    sums: Array,
    spread: Array,
) -> None:
    zero = np.int64(0)  # a literal 0 would have the kernels below compiled a second time
    for index in range(len(rows)):
        row = rows[index]
        count, complete = scan(postings, row, bound, places, nodes, sums)
        if not complete:
            count = keep_strongest(nodes, sums, count, row, rough_scores, candidates)
            rescore(postings, row, zero, nodes[:count], sums, spread)
        for place in range(count):
            if np.float32(sums[place]) > max(scores[index, 0], 1e-12) and nodes[place] != row:
                offer(scores, found, index, sums[place], row, np.int64(nodes[place]))


@kernel
def keep_strongest(
    nodes: Array, sums: Array, count: int, owner: int, scores: Array, kept: Array
) -> int:
    """Cut the first `count` of `nodes` down to the width of the one-row shortlist `kept`."""
    width = kept.shape[1]
    if count <= width:
        return count
    for place in range(width):
        scores[0, place] = -np.inf
    for place in range(count):
        if np.float32(sums[place]) > scores[0, 0]:
            offer(scores, kept, np.int64(0), sums[place], owner, np.int64(nodes[place]))
    for place in range(width):
        nodes[place] = kept[0, place]
    return width
