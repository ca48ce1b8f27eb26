"""Attribute views as a few coordinates per node, and what those say about communities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from nx_multicomm.arrays.labels import one_hot
from nx_multicomm.arrays.network import Array, View
from nx_multicomm.linalg.dense import gram, times
from nx_multicomm.linalg.eigen import leading_eigenpairs
from nx_multicomm.linalg.products import Operator
from nx_multicomm.linalg.scaling import unit_sparse_rows
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.neighbours.layers import tf_idf


def damped(view: View) -> View:
    """Counts on a log scale, so that one repeated word does not drown the others."""
    if view.metric != "cosine":
        return view
    features = view.features.copy()
    sizes = np.abs(features.data)
    features.data = np.sign(features.data) * np.log1p(sizes / np.median(sizes))
    return replace(view, features=features)


def unit_features(view: View) -> sp.csr_array:
    """A cosine view's TF-IDF rows, of length 1, without the columns that no node has."""
    features = unit_sparse_rows(tf_idf(view).features)
    used = np.bincount(features.indices, minlength=features.shape[1]) > 0
    return features if used.all() else features[:, np.flatnonzero(used)]


def principal_axes(view: View, rng: np.random.Generator) -> Array:
    """The nodes' coordinates on the view's leading axes, with a mean square length of at most 1."""
    known = view.has_data().astype(np.float32)
    if view.metric == "cosine":
        features = unit_features(view)
        forward, backward = Operator(features).__matmul__, Operator(features.T).__matmul__
    else:
        features = view.features.astype(np.float32)
        forward, backward = (
            (lambda block: times(features, block)),
            lambda block: gram(features, block),
        )
    mean = (backward(known[:, None])[:, 0] / known.sum()).astype(np.float32)

    def centred(block: Array) -> Array:
        return forward(block) - np.outer(known, mean @ block)

    _, axes = leading_eigenpairs(
        lambda block: backward(centred(block)).astype(np.float32),
        features.shape[1],
        min(constants.AXES, int(known.sum())),
        rng,
        max_products=8,
    )
    points = centred(axes)
    deviation = np.sqrt(np.square(points).sum(dtype=np.float64) / known.sum())
    return points / np.float32(deviation) if deviation > 1e-5 else np.zeros_like(points)


@dataclass(frozen=True, eq=False)
class Profiles:
    """Each community is a round Gaussian cloud in each view.

    `points` holds the views' coordinates side by side, then a column for each view that is 1 where
    the node has data. `weighted` is `points` with each row scaled by how well it is known.
    `squares` is each node's squared length in each view. `trust`, from 0 to 1, scales each view's
    evidence.
    """

    points: Array
    weighted: Array
    view_of: Array
    squares: Array
    variance: Array
    trust: Array

    @classmethod
    def of(cls, placed: Sequence[tuple[Array, View]]) -> Profiles:
        """From each view's coordinates, and the view."""
        views = [points for points, _ in placed]
        squares = np.column_stack([np.einsum("ij,ij->i", view, view) for view in views])
        points = np.hstack([*views, squares > 0], dtype=np.float32)
        view_of = np.repeat(np.arange(len(views)), [view.shape[1] for view in views])
        variance = np.concatenate([np.square(view).sum(axis=0) for view in views])
        variance /= np.count_nonzero(squares, axis=0)[view_of]
        weighted = points
        for number, (_, view) in enumerate(placed):
            if view.certainty is not None:
                columns = np.append(view_of, np.arange(len(views))) == number
                weighted = weighted * np.where(columns, view.certainty[:, None] ** 2, 1).astype(
                    np.float32
                )
        return cls(points, weighted, view_of, squares, variance, np.ones(len(views)))

    def _sums(self, labels: Array, count: int) -> tuple[Array, Array]:
        """By community: the sum of the coordinates, and the number of nodes in each view."""
        sums = one_hot(labels, count).T @ self.points
        return sums[:, : len(self.view_of)], sums[:, len(self.view_of) :]

    def terms(self, labels: Array, count: int) -> tuple[Array, Array, Array]:
        """The `points`, `centres` and `own_pull` of `sweep.Terms`."""
        sums, members = self._sums(labels, count)
        members = members + 1e-3
        centres = sums / members[:, self.view_of]
        # A centre's squared length would be this much by chance.
        noise = one_hot(labels, count).T @ self.squares / members**2
        precision, offsets = np.zeros(len(self.trust)), np.zeros_like(members)
        for view, sizes in enumerate(members.T):
            axes, shares = self.view_of == view, sizes / sizes.sum()
            own = centres[:, axes]
            scatter = own.T * shares @ own
            between = scatter.trace()
            signal = between - shares @ noise[:, view]
            if signal > 1e-9:
                within = (
                    scatter.diagonal() @ self.variance[axes] - np.square(scatter).sum()
                ) / between
                within = max(within, constants.SLIGHT * between)  # categories do not vary
                precision[view] = self.trust[view] * signal / between / within
                lengths = np.maximum(np.square(own).sum(axis=1) - noise[:, view], 0)
                offsets[:, view] = precision[view] * lengths / 2
        centres = np.hstack([centres * precision[self.view_of], -offsets], dtype=np.float32)
        return (
            self.weighted,
            np.ascontiguousarray(centres),
            self.squares @ precision.astype(np.float32),
        )

    def likelihood(self, labels: Array) -> Array:
        """By view, the gain in log likelihood over one community, less that expected by chance."""
        sums, members = self._sums(labels, int(labels.max()) + 1)
        centres = sums / np.sqrt(np.maximum(members, 1))[:, self.view_of]
        gains = np.zeros(len(self.trust))
        for view, count in enumerate(members.sum(axis=0)):
            axes = (self.view_of == view) & (self.variance > 1e-8)
            whitened = centres[:, axes] / np.sqrt(count * self.variance[axes])
            explained = np.minimum(np.linalg.svd(whitened, compute_uv=False) ** 2, 0.999)
            corrected = max(count - 1 - sum(whitened.shape) / 2, 0)  # Bartlett's, for few nodes
            gains[view] = (-corrected * np.log1p(-explained).sum() - whitened.size) / 2
        return np.maximum(gains, 0)
