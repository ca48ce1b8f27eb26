"""Changing a fit's labels or nodes while its memberships stay in step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.network import Array


def one_hot(labels: Array, count: int | None = None) -> sp.csr_array:
    n = len(labels)
    shape = (n, labels.max(initial=-1) + 1 if count is None else count)
    return sp.csr_array((np.ones(n, dtype=np.float32), labels, np.arange(n + 1)), shape=shape)


def compact(fit: Fit) -> Fit:
    """Close the gaps between labels. A node with no membership left is sure of its label."""
    used = np.bincount(fit.labels) > 0
    labels = (np.cumsum(used) - 1)[fit.labels]
    membership = fit.membership
    if membership is not None:
        if membership.shape[1] != used.sum():
            membership = membership[:, np.flatnonzero(used)]
        blank = membership.sum(axis=1) == 0
        if blank.any():
            membership = membership + one_hot(labels).multiply(blank[:, None]).tocsr()
    return replace(fit, labels=labels, membership=membership)


def relabelled(fit: Fit, labels: Array) -> Fit:
    """Move to new labels: each old column goes where most of its nodes went.

    Each node's largest membership ends up on its new label.
    """
    if fit.membership is None:
        return replace(fit, labels=labels)
    count = labels.max() + 1
    went = one_hot(fit.labels, fit.membership.shape[1]).T @ one_hot(labels)
    merged = fit.membership @ one_hot(went.argmax(axis=1), count)
    if not sp.issparse(merged):
        rows, best = np.arange(len(labels)), merged.argmax(axis=1)
        merged[rows, best], merged[rows, labels] = merged[rows, labels], merged[rows, best]
        return replace(fit, labels=labels, membership=merged)
    from nx_multicomm.arrays.leaders import leaders  # it loads numba

    entries = sp.coo_array(merged)
    row, column = entries.row, entries.col
    best = leaders(entries.tocsr())[0][row]
    swapped = np.where(column == best, labels[row], np.where(column == labels[row], best, column))
    membership = sp.csr_array((entries.data, (row, swapped)), shape=(len(labels), count))
    return replace(fit, labels=labels, membership=membership)


def widened(fit: Fit, rows: Array, n: int, k: int | None) -> tuple[Fit, Array | None]:
    """Add the nodes that have no data to a compact fit of the nodes `rows`; also mark them.

    Without k each is alone. With k they are undecided: they fill the communities that are
    missing, if any, and then join the largest.
    """
    if len(rows) == n:
        return fit, None
    blank = np.ones(n, dtype=bool)
    blank[rows] = False
    sizes = np.bincount(fit.labels, minlength=1)
    extra = fit.labels.max(initial=-1) + 1 + np.arange(n - len(rows))
    if k is not None:
        extra[extra >= k] = sizes.argmax()
    labels = np.empty(n, dtype=np.int64)
    labels[rows], labels[blank] = fit.labels, extra
    membership = None
    if fit.membership is not None:
        known = sp.csr_array(fit.membership)
        known.resize(len(rows), max(labels.max() + 1, known.shape[1] if len(rows) else 0))
        stacked = sp.vstack([known, one_hot(extra, known.shape[1])], format="csr")
        membership = stacked[np.argsort(np.concatenate([rows, np.flatnonzero(blank)]))]
    levels = tuple(widened(level, rows, n, k)[0] for level in fit.other_levels)
    fit = replace(fit, labels=labels, membership=membership, other_levels=levels)
    return fit, None if k is None else blank


def meet(first: Array, second: Array) -> Array:
    """Labels without gaps, under which nodes are together if they are in both partitions."""
    cells = first.astype(np.int64) * (int(second.max()) + 1) + second
    return np.unique(cells, return_inverse=True)[1].astype(np.int32)
