"""Compact sparse rows, and summing them by group."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...jit import kernel, map_on_threads, row_blocks, thread_count
from ...network import Array

# Unsigned, so that compiled loops need no check for negative indices.
INDEX = np.uint32
VALUE = np.float32


class Rows(NamedTuple):
    """CSR arrays of `INDEX` and `VALUE`. A row's columns are in no order and may repeat."""

    starts: Array
    columns: Array
    values: Array


def as_index(array: Array) -> Array:
    return array.view(INDEX) if array.dtype == np.int32 else array.astype(INDEX, copy=False)


def stack(parts: Sequence[Rows]) -> Rows:
    """The rows of each part in turn."""
    if len(parts) == 1:
        return parts[0]
    offsets = np.cumsum([0, *(len(part.columns) for part in parts)])
    if offsets[-1] > np.iinfo(INDEX).max:
        raise MemoryError(f"{offsets[-1]:,} links are more than the optimiser can index")
    starts = [part.starts[1:] + INDEX(at) for part, at in zip(parts, offsets[:-1], strict=True)]
    return Rows(
        np.concatenate([np.zeros(1, INDEX), *starts]),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
    )


def renumber(labels: Array) -> tuple[Array, int]:
    """Labels without gaps, in the same order, and their number."""
    used = np.zeros(int(labels.max(initial=0)) + 1, bool)
    used[labels] = True
    ranks = np.cumsum(used, dtype=INDEX)
    return ranks.take(labels) - INDEX(1), int(ranks[-1])


def sum_rows(
    rows: Rows, groups: Array, count: int, renamed: Array, width: int, keep_diagonal: bool
) -> Rows:
    """Add row i into row `groups[i]` of `count`, and column j into `renamed[j]` of `width`."""
    first, entries = np.zeros(count + 2, INDEX), np.zeros(count + 1, INDEX)
    members = np.empty(len(groups), INDEX)
    _list_members(rows.starts, groups, first, members, entries)

    def sum_block(block: tuple[int, int]) -> Rows:
        start, stop = block
        room = min(int(entries[stop] - entries[start]), (stop - start) * width) + 1
        out = Rows(np.zeros(stop - start + 1, INDEX), np.empty(room, INDEX), np.empty(room, VALUE))
        sums = np.zeros(width)
        _sum_groups(
            rows, first[start : stop + 1], members, renamed, start, keep_diagonal, sums, out
        )
        return Rows(out.starts, out.columns[: out.starts[-1]], out.values[: out.starts[-1]])

    blocks = row_blocks(entries, thread_count())
    return stack(map_on_threads(sum_block, blocks, work=len(rows.columns)))


@kernel
def _list_members(
    starts: Array, groups: Array, first: Array, members: Array, entries: Array
) -> None:
    """Counting sort: group g is `members[first[g]:first[g + 1]]`. `entries` accumulates too."""
    for row in range(len(groups)):
        first[groups[row] + 2] += 1
        entries[groups[row] + 1] += starts[row + 1] - starts[row]
    for group in range(1, len(entries)):
        first[group + 1] += first[group]
        entries[group] += entries[group - 1]
    for row in range(len(groups)):
        members[first[groups[row] + 1]] = row
        first[groups[row] + 1] += 1


@kernel
def _sum_groups(
    rows: Rows,
    first: Array,
    members: Array,
    renamed: Array,
    offset: int,
    keep_diagonal: bool,
    sums: Array,
    out: Rows,
) -> None:
    starts, columns, values = rows
    out_starts, out_columns, out_values = out
    filled = np.uint64(0)
    for group in range(len(first) - 1):
        seen = filled
        for position in range(first[group], first[group + 1]):
            row = members[position]
            for entry in range(starts[row], starts[row + 1]):
                column = renamed[columns[entry]]
                out_columns[seen] = column
                seen += np.uint64((sums[column] == 0) & (values[entry] != 0))
                sums[column] += values[entry]
        for position in range(filled, seen):
            column = out_columns[position]
            out_columns[filled] = column
            out_values[filled] = sums[column]
            sums[column] = 0
            filled += np.uint64(keep_diagonal | (column != group + offset))
        out_starts[group + 1] = filled
