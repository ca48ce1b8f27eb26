"""Cosine similarities of sparse rows, one node at a time, through an inverted index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..jit import kernel
from ..network import Array
from .shortlist import scramble

UNBOUNDED = 2**31 - 1
LEAST_BOUND = 32


class Postings(NamedTuple):
    """Unit rows by row and by feature. Of several matrices, row `m * n + u` is u's in the m-th."""

    row_starts: Array
    features: Array
    values: Array
    feature_starts: Array
    holders: Array
    strengths: Array


def unit_sparse_rows(matrix: sp.csr_array) -> sp.csr_array:
    """`matrix` with its rows scaled to length 1, in new values."""
    counts = np.diff(matrix.indptr)
    starts, counts = matrix.indptr[:-1][counts > 0], counts[counts > 0]
    # Dividing by the largest first keeps the squares within range.
    values = matrix.data / np.repeat(np.maximum.reduceat(np.abs(matrix.data), starts), counts)
    values /= np.repeat(np.sqrt(np.add.reduceat(values * values, starts)), counts)
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def build_postings(matrices: Sequence[sp.csr_array]) -> Postings:
    """The index of CSR matrices over the same nodes, each with features of its own."""
    entries = sum(matrix.nnz for matrix in matrices)
    features, holders = np.empty((2, entries), np.int32)
    values, strengths = np.empty((2, entries))
    row_starts, feature_starts = [np.zeros(1, np.int64)], [np.zeros(1, np.int64)]
    entry = feature = 0
    for matrix in matrices:
        by_row = unit_sparse_rows(matrix)
        by_feature = by_row.tocsc()
        part = slice(entry, entry + matrix.nnz)
        features[part], values[part] = by_row.indices + feature, by_row.data
        holders[part], strengths[part] = by_feature.indices, by_feature.data
        row_starts.append(by_row.indptr[1:].astype(np.int64) + entry)
        feature_starts.append(by_feature.indptr[1:].astype(np.int64) + entry)
        entry, feature = part.stop, feature + matrix.shape[1]
    rows, columns = np.concatenate(row_starts), np.concatenate(feature_starts)
    return Postings(rows, features, values, columns, holders, strengths)


def sort_strongest_first(postings: Postings) -> None:
    """Order each common feature's holders by strength, as a bounded `scan` expects."""
    starts = postings.feature_starts
    for feature in np.flatnonzero(np.diff(starts) > LEAST_BOUND):
        part = slice(starts[feature], starts[feature + 1])
        order = np.argsort(-postings.strengths[part], kind="stable")
        postings.holders[part] = postings.holders[part][order]
        postings.strengths[part] = postings.strengths[part][order]


def scan_lengths(postings: Postings, bound: int = UNBOUNDED) -> Array:
    """How many entries `scan` reads for each row."""
    lengths = np.minimum(np.diff(postings.feature_starts), bound)
    totals = np.zeros(len(postings.features) + 1, np.int64)
    np.take(lengths, postings.features, out=totals[1:], mode="clip")
    return np.diff(np.cumsum(totals, out=totals)[postings.row_starts])


@kernel
def scan(
    postings: Postings, row: int, bound: int, places: Array, nodes: Array, sums: Array
) -> tuple[int, bool]:
    """List the nodes that share a feature with `row`, and their similarities.

    Only the `bound` strongest holders of a feature are read. Returns the length of the list and
    whether nothing was left unread. `places` is -1 for every node, before and after.
    """
    row_starts, features, values, feature_starts, holders, strengths = postings
    # These reads do not wait for each other, so they fetch all the lists from memory at once.
    for entry in range(row_starts[row], row_starts[row + 1]):
        start, last = feature_starts[features[entry]], feature_starts[features[entry] + 1] - 1
        sums[0] += holders[start] + holders[last] + strengths[start] + strengths[last]
    count, complete = 0, True
    for entry in range(row_starts[row], row_starts[row + 1]):
        start, stop = feature_starts[features[entry]], feature_starts[features[entry] + 1]
        tied, shift = stop, 0
        if stop - start > bound:
            # Each row reads its own stretch of the holders that tie at the bound.
            complete, beyond, stop = False, stop, start + bound
            tied, last = stop - 1, stop - 1
            while tied > start and strengths[tied - 1] == strengths[stop - 1]:
                tied -= 1
            while beyond - last > 1:
                middle = (last + beyond) // 2
                if strengths[middle] == strengths[stop - 1]:
                    last = middle
                else:
                    beyond = middle
            shift = (scramble(row, entry) * (beyond - stop + 1)) >> 20
        value = values[entry]
        for position in range(start, stop):
            at = np.uint64(position + shift * (position >= tied))
            node = np.uint32(holders[at])
            known = places[node]
            place = np.uint32(count if known < 0 else known)
            sums[np.uint32(count)] = 0.0
            places[node], nodes[place] = place, node
            sums[place] += value * strengths[at]
            count += known < 0
    for place in range(count):
        places[np.uint32(nodes[place])] = -1
    return count, complete


@kernel
def rescore(
    postings: Postings, row: int, first_row: int, nodes: Array, sums: Array, spread: Array
) -> None:
    """Set `sums` to the exact similarities of `row` to `nodes`, whose rows follow `first_row`.

    `spread` is 0 for every feature, before and after.
    """
    starts, features, values = postings.row_starts, postings.features, postings.values
    for entry in range(starts[row], starts[row + 1]):
        spread[features[entry]] = values[entry]
    for place in range(len(nodes)):
        other, total = first_row + nodes[place], 0.0
        for at in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
            total += spread[np.uint32(features[at])] * values[at]
        sums[place] = total
    for entry in range(starts[row], starts[row + 1]):
        spread[features[entry]] = 0.0
