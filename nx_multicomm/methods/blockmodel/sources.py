"""A network's layers and views in the form that the model reads."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.network import Array, Layer, Network, View
from nx_multicomm.methods.blockmodel.graph import Graph
from nx_multicomm.methods.blockmodel.links import Links
from nx_multicomm.methods.blockmodel.profiles import Profiles, damped, principal_axes
from nx_multicomm.methods.blockmodel.tempering import tempered
from nx_multicomm.methods.modularity.rows import Rows
from nx_multicomm.neighbours.layers import neighbour_layer

# The name of the source that several views make together. Its weight is reported as theirs.
JOINT = ...


@dataclass(frozen=True, eq=False)
class Sources:
    """A source is the links of one sign in one layer, or a view's nearest neighbours.

    Views come last, and also have `profiles`. `given` is the worth of a link of each source, if
    the user has set the weights.
    """

    names: list[Hashable]
    signs: Array
    is_view: Array
    links: Links
    profiles: Profiles | None
    given: Array | None

    @classmethod
    def of(cls, network: Network, rng: np.random.Generator) -> Sources | None:
        """`None` if nothing links any two nodes."""
        views = list(_views(network, rng))
        layers = [*network.layers, *(layer for layer, _, _ in views)]
        # Joint neighbours repeat those of the views, which makes fine scales look stable. That is
        # a price worth paying where distances make any cut modular.
        wanted = any(view.metric == "distance" for _, _, view in views)
        if wanted and len(views) > 1 and not network.weights_given:
            layers += _joint([points for _, points, _ in views], rng)
        if all(
            layer.adjacency.nnz == np.count_nonzero(layer.adjacency.diagonal()) for layer in layers
        ):
            return None
        origins: list[tuple[int, int]] = []

        def matrices() -> Iterator[sp.csr_array]:
            for number, layer in enumerate(layers):
                for sign, matrix in tempered(layer, rng):
                    origins.append((number, sign))
                    yield matrix

        links = Links(network.n, matrices())
        numbers, signs = np.transpose(origins)
        given = None
        if network.weights_given:
            shares = np.array([layers[number].weight for number in numbers])
            given = signs * (shares / shares.max()) / np.bincount(numbers, links.totals)[numbers]
        profiles = Profiles.of([(points, view) for _, points, view in views]) if views else None
        names = [layers[number].name for number in numbers]
        return cls(names, signs, numbers >= len(network.layers), links, profiles, given)

    @cached_property
    def novelty(self) -> Array:
        """1 for a source that shares no links, and 1 / r for each of r copies of one.

        Joint neighbours count double, since a link among them holds in several views.
        """
        cosines = self.links.cosines()
        novelty = 1 / np.maximum((cosines * cosines).sum(axis=1), 1)
        if self.names[-1] is JOINT:
            novelty[-1] *= 2
        return novelty

    def summed(self, weights: Array) -> Graph:
        """The graph in which a link of source s is worth `weights[s]`."""
        weights = weights / np.abs(weights).max()
        amounts = np.abs(weights) * self.links.totals
        trust = amounts[self.is_view] / max(amounts[~self.is_view].sum(), amounts.max())
        trust = trust[: len(self.profiles.trust) if self.profiles else 0]
        profiles = replace(self.profiles, trust=trust) if self.profiles and trust.any() else None
        return Graph(Rows.of(self.links.fused(weights)), profiles)

    def shares(self, weights: Array) -> dict[Hashable, float]:
        """Each layer's and view's part of all the evidence."""
        amounts = np.abs(weights) * self.links.totals
        if self.names[-1] is JOINT:
            views = np.flatnonzero(self.is_view)[:-1]
            amounts[views] *= 1 + amounts[-1] / (amounts[views].sum() or 1)
            amounts = amounts[:-1]
        shares: dict[Hashable, float] = {}
        for name, share in zip(self.names, (amounts / amounts.sum()).tolist(), strict=False):
            shares[name] = shares.get(name, 0) + share
        return shares


def _views(network: Network, rng: np.random.Generator) -> Iterator[tuple[Layer, Array, View]]:
    """Each view's neighbour layer, its nodes' coordinates, and the view."""
    for view in map(damped, network.views):
        points = principal_axes(view, rng)
        # Where all nodes are alike, their nearest neighbours are an accident.
        if points.any() and (neighbours := neighbour_layer(view)).adjacency.nnz:
            yield neighbours, points, view


def _joint(coordinates: list[Array], rng: np.random.Generator) -> list[Layer]:
    """The nearest neighbours in all views at once, among the nodes that all of them place."""
    known = np.all([points.any(axis=1) for points in coordinates], axis=0)
    if known.sum() < 2:
        return []
    view = View(JOINT, np.hstack(coordinates) * known[:, None], "distance", known)
    points = principal_axes(view, rng).astype(np.float64)
    return [neighbour_layer(replace(view, features=points))] if points.any() else []
