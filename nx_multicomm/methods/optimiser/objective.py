"""The one form of quality function that the optimiser maximises."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ...jit import kernel, map_on_threads
from ...network import Array, Layer, Network
from ..modularity import Resolution, layer_terms
from .rows import INDEX, VALUE, Rows, as_index, stack, sum_rows

_SMALLEST = float(np.finfo(VALUE).tiny)


class Objective(NamedTuple):
    """The links within communities, less a null model with any number of channels.

    `links` is symmetric with a zero diagonal, and `strengths` is nodes x channels. With T[c, s]
    the strength of community c in channel s, quality is, up to a constant,

        sum of links[i, j] over i, j in one community
        - sum of factors[s] * T[c, s] * T[c, partners[s]] over c, s.

    An undirected layer has one channel, which is its own partner. A directed layer has two,
    out and in. `unit` is the link that an edge of weight 1 makes (in the first layer).
    """

    links: Rows
    strengths: Rows
    partners: Array
    factors: Array
    unit: float

    @property
    def n(self) -> int:
        return len(self.links.starts) - 1

    @property
    def singletons(self) -> Array:
        return np.arange(self.n, dtype=INDEX)

    def sharpened(self, factor: float) -> Objective:
        """The objective at `factor` times the resolution."""
        return self._replace(factors=self.factors * factor)

    def with_links(self, more: Rows) -> Objective:
        """The objective with further symmetric links, which have no null model."""
        nodes = self.singletons
        return self._replace(links=_add([self.links, more], [nodes, nodes], self.n, self.n))

    def quality(self, labels: Array) -> float:
        """Quality, up to a constant that changes with contraction."""
        starts, columns, values = self.links
        inside = np.repeat(labels, np.diff(starts)) == labels.take(columns)
        count, width = int(labels.max(initial=0)) + 1, len(self.factors)
        rows = self._group_strengths(labels, count)
        totals = sp.csr_array((rows.values, rows.columns, rows.starts), (count, width), float)
        expected = totals.multiply(totals[:, self.partners]).sum(axis=0) @ self.factors
        return float(values[inside].sum(dtype=float) - expected)

    def contract(self, groups: Array, count: int) -> Objective:
        """The same quality function on a graph with a node for each group."""
        links = sum_rows(self.links, groups, count, groups, count, False)
        return self._replace(links=links, strengths=self._group_strengths(groups, count))

    def _group_strengths(self, groups: Array, count: int) -> Rows:
        width = len(self.factors)
        return sum_rows(self.strengths, groups, count, np.arange(width, dtype=INDEX), width, True)


class Term(NamedTuple):
    """`share` times the modularity of `layer`, whose node i is the objective's `nodes[i]`."""

    layer: Layer
    share: float
    resolution: float
    nodes: Array


def modularity_objective(network: Network, resolution: Resolution = 1.0) -> Objective:
    """Multiplex modularity of the network's layers."""
    nodes = np.arange(network.n, dtype=INDEX)
    terms = [Term(*term, nodes) for term in layer_terms(network, resolution)]
    return sum_of_terms(network.n, terms)


def cpm_objective(layer: Layer, resolution: float) -> Objective:
    """The constant Potts model, as NetworkX defines it, divided by the layer's total weight."""
    n = layer.adjacency.shape[0]
    objective = modularity_objective(Network(n, (layer,)))
    sizes = Rows(np.arange(n + 1, dtype=INDEX), np.zeros(n, INDEX), np.ones(n, VALUE))
    factor = resolution * objective.unit * (2 if layer.directed else 1)
    return objective._replace(
        strengths=sizes, partners=np.zeros(1, INDEX), factors=np.array([factor])
    )


def sum_of_terms(n: int, terms: Sequence[Term]) -> Objective:
    """The objective on n nodes that adds up `terms`, none of which is edgeless."""
    if not terms:
        empty = Rows(np.zeros(n + 1, INDEX), np.zeros(0, INDEX), np.zeros(0, VALUE))
        return Objective(empty, empty, np.zeros(1, INDEX), np.zeros(1), 1.0)
    entries = sum(term.layer.adjacency.nnz for term in terms)
    scaled = map_on_threads(lambda term: _scale(term, n), terms, work=entries)
    links, link_nodes, strengths, strength_nodes = [], [], [], []
    partners: list[int] = []
    factors: list[float] = []
    for term, (sides, _) in zip(terms, scaled, strict=True):
        partners += reversed(range(len(partners), len(partners) + len(sides)))
        for side, strength in sides:
            linked = np.flatnonzero(strength > 0)
            channel = np.full(len(linked), len(factors), INDEX)
            starts = np.arange(len(linked) + 1, dtype=INDEX)
            strengths.append(Rows(starts, channel, strength[linked].astype(VALUE)))
            strength_nodes.append(term.nodes[linked])
            links.append(side)
            link_nodes.append(term.nodes)
            factors.append(term.share * term.resolution / len(sides))
    return Objective(
        links[0] if len(links) == 1 and len(link_nodes[0]) == n else _add(links, link_nodes, n, n),
        _add(strengths, strength_nodes, n, len(factors)),
        np.array(partners, INDEX),
        np.array(factors),
        scaled[0][1],
    )


def _add(parts: list[Rows], nodes: list[Array], n: int, width: int) -> Rows:
    same = np.arange(width, dtype=INDEX)
    return sum_rows(stack(parts), np.concatenate(nodes), n, same, width, True)


def _scale(term: Term, n: int) -> tuple[list[tuple[Rows, Array]], float]:
    """Links and strengths of a layer (of a directed one, out and in), and its unit."""
    adjacency, directed = term.layer.adjacency, term.layer.directed
    sides = []
    for matrix in (adjacency, sp.csr_array(adjacency.T)) if directed else (adjacency,):
        links = Rows(as_index(matrix.indptr), as_index(matrix.indices), np.empty(matrix.nnz, VALUE))
        strength = np.empty(matrix.shape[0])
        share = term.share / 2 if directed else term.share
        total = _normalise(links, matrix.data, 1.0 if directed else 2.0, share, strength)
        if len(term.nodes) < n:
            links = links._replace(columns=term.nodes.take(links.columns))
        sides.append((links, strength))
    return sides, share / total


@partial(kernel, fastmath={"reassoc"})
def _normalise(
    links: Rows, weights: Array, loop_count: float, share: float, strength: Array
) -> float:
    """Fill in strengths that sum to 1, and links that sum to `share`. Returns the total weight."""
    starts, columns, values = links
    total = 0.0
    for node in range(len(strength)):
        degree = 0.0
        for entry in range(starts[node], starts[node + 1]):
            degree += weights[entry] * (loop_count if columns[entry] == node else 1.0)
        strength[node] = degree
        total += degree
    scale = share / total
    for node in range(len(strength)):
        if strength[node] > 0:
            strength[node] = strength[node] / total + _SMALLEST  # nothing may round to 0
        for entry in range(starts[node], starts[node + 1]):
            value = weights[entry] * scale + _SMALLEST
            values[entry] = 0.0 if columns[entry] == node else value
    return total
