"""The short search, for a network whose communities are plain and have one scale."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.agreement import adjusted_rand
from nx_multicomm.arrays.fit import Fit
from nx_multicomm.arrays.labels import meet, one_hot
from nx_multicomm.arrays.network import Array
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.graph import Graph, sample_seeds
from nx_multicomm.methods.blockmodel.prediction import predicted
from nx_multicomm.methods.blockmodel.refinement import polished, refined, refined_to
from nx_multicomm.methods.modularity.rows import Rows


def plateau(graph: Graph, labels: Array, k: int | None, rng: np.random.Generator) -> Fit | None:
    """The fit of a partition that another sample gives back at the resolution which suits it.

    The search starts from the `labels` of a sample, and ends when the agreement stops rising. A
    large network is not checked for other scales, and may have its communities merged to k.
    """
    agreement = 0.0
    for seed in sample_seeds(constants.ROUNDS, rng):
        sample, before, last = graph.sample(seed), labels, agreement
        resolution = _suited_resolution(graph, before)
        labels = refined(sample, sample.louvain(resolution, rng))
        agreement = stability = adjusted_rand(before[sample.linked], labels[sample.linked])
        if graph.large and agreement <= constants.SAME:
            # Greedy moves can stall on a large sample, so all the links judge its further cuts.
            labels = _reconciled(graph, before, labels, resolution, rng)
            agreement = adjusted_rand(before, labels)
        if not last < agreement <= constants.SAME:
            break
    if agreement <= constants.SAME or not labels.any():
        return None
    labels = _reconciled(graph, before, labels, resolution, rng)
    if k and labels.max() != k - 1:
        if not graph.large or np.count_nonzero(np.bincount(labels) > 1) < k:
            return None
        labels = refined_to(graph, labels, k)
    if not graph.large and (_has_coarser(graph, labels, rng) or _has_finer(graph, labels, rng)):
        return None
    return replace(polished(graph, labels, keep_count=bool(k)), stability=stability)


def _reconciled(
    graph: Graph, one: Array, other: Array, resolution: float, rng: np.random.Generator
) -> Array:
    """Moves can join what one partition has split, so they start from the cuts of both."""
    return refined(graph, graph.louvain(resolution, rng, start=meet(one, other)))


def _suited_resolution(graph: Graph, labels: Array) -> float:
    """Where modularity equals the likelihood of a planted partition (Newman 2016)."""
    inside, expected = (float(part[0].sum() / graph.totals[0]) for part in graph.tally(labels))
    within, between = inside / max(expected, 1e-9), max(1 - inside, 1e-3) / max(1 - expected, 1e-3)
    return float((within - between) / np.log(within / between)) if within > 1.01 * between else 1.0


def _has_coarser(graph: Graph, labels: Array, rng: np.random.Generator) -> bool:
    """Whether the links between communities are modular themselves."""
    members = one_hot(labels)
    blocks = sp.csr_array(members.T @ (graph.links.to_csr(graph.n) @ members))
    blocks = sp.csr_array(blocks - sp.diags_array(blocks.diagonal()))
    if not blocks.nnz:
        return False
    between = Graph(Rows.of(blocks), None)
    return between.modularity(between.louvain(1.0, rng)) > constants.SLIGHT


def _has_finer(graph: Graph, labels: Array, rng: np.random.Generator) -> bool:
    """Whether parts of the communities predict unseen links within them."""
    inner = graph.part(labels.repeat(np.diff(graph.links.starts)) == labels[graph.links.columns])
    [seed] = sample_seeds(1, rng)
    # At this resolution a typical community is cut as if it were the whole graph.
    resolution = 1 / np.square(inner.volumes(labels).sum(axis=0)).sum()
    return predicted(inner, {seed: inner.sample(seed).louvain(resolution, rng)}).significant
