"""Graphs of several shapes for the optimiser's benchmarks, as SciPy matrices in random order."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree


def symmetric(sources, targets, n):
    """The unweighted, undirected graph without self-loops."""
    keep = sources != targets
    ends = sources[keep].astype(np.int32), targets[keep].astype(np.int32)
    matrix = sp.csr_array((np.ones(keep.sum()), ends), shape=(n, n))
    return sp.csr_array((matrix + matrix.T) > 0, dtype=float)


def planted_layer(labels, degree, mixing, rng, activity=None):
    """A share `mixing` of the edges ignores `labels`. Degrees are in proportion to `activity`."""
    n = len(labels)
    order = np.argsort(labels, kind="stable")
    mass = np.concatenate([[0], np.cumsum(np.ones(n) if activity is None else activity[order])])
    bounds = mass[np.concatenate([[0], np.cumsum(np.bincount(labels))])]
    edges = int(n * degree / 2)
    sources = order[np.searchsorted(mass, np.sort(rng.random(edges)) * mass[-1], "right") - 1]
    anywhere = rng.random(edges) < mixing
    low = np.where(anywhere, 0, bounds[labels[sources]])
    high = np.where(anywhere, mass[-1], bounds[labels[sources] + 1])
    targets = order[np.searchsorted(mass, rng.uniform(low, high), "right") - 1]
    return symmetric(sources, targets, n)


def planted(n, k, degree, mixing, layers=1, hubs=False, seed=0):
    """With `hubs`, both degrees and community sizes have heavy tails."""
    rng = np.random.default_rng(seed)
    sizes = 1 + rng.pareto(1.5, k) if hubs else np.ones(k)
    labels = rng.choice(k, n, p=sizes / sizes.sum())
    activity = np.minimum(1 + rng.pareto(1.5, n), n / 20) if hubs else None
    return [planted_layer(labels, degree, mixing, rng, activity) for _ in range(layers)]


def geometric(n, neighbours, seed=0):
    """Points in a square, each linked to its nearest."""
    points = np.random.default_rng(seed).random((n, 2))
    nearest = KDTree(points).query(points, neighbours + 1)[1]
    return [symmetric(np.repeat(np.arange(n), neighbours + 1), nearest.ravel(), n)]


def drifting(n, steps, k, degree, mixing, seed=0, moving=0.05):
    """Snapshots and their labels. At each step a share of the nodes moves to another community."""
    rng = np.random.default_rng(seed)
    labels, snapshots, truths = rng.integers(k, size=n), [], []
    for _ in range(steps):
        snapshots.append(planted_layer(labels, degree, mixing, rng))
        truths.append(labels)
        labels = labels.copy()
        movers = rng.choice(n, round(moving * n), replace=False)
        labels[movers] = (labels[movers] + rng.integers(1, k, len(movers))) % k
    return snapshots, truths
