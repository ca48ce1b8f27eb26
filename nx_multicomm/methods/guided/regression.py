"""Correcting the unsupervised memberships by a regression that discounts doubtful answers."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.linalg import solve_triangular

from nx_multicomm.arrays.network import Array
from nx_multicomm.linalg.dense import times
from nx_multicomm.methods.guided.calibration import Calibration

# Before any answer, a node's scores are its unsupervised membership times this.
PRIOR_MEAN = 0.25
# The variance of a right answer about its node's scores.
NOISE = 0.3


class Ridge:
    """`targets` = `points` @ W + an error of variance `noise`, under a standard normal prior on W.

    `coefficients` is the posterior mean of W, and `root @ root.T` its covariance. `held_out` and
    `held_out_variance` describe the prediction at each point from all the others.
    """

    def __init__(self, points: Array, targets: Array, noise: Array) -> None:
        identity = np.eye(points.shape[1])
        scaled = points / np.sqrt(noise)[:, None]
        factor = np.linalg.cholesky(identity + scaled.T @ scaled)
        self.root = solve_triangular(factor, identity, lower=True, check_finite=False).T
        whitened = points @ self.root
        weights = whitened.T @ (targets / noise[:, None])
        self.coefficients = self.root @ weights
        variance = np.einsum("ij,ij->i", whitened, whitened)
        unexplained = 1 - variance / noise
        self.held_out = targets - (targets - whitened @ weights) / unexplained[:, None]
        self.held_out_variance = variance / unexplained


class Regression:
    """Scores for each node and community, given that the nodes `rows` are in the `columns`.

    The scores are PRIOR_MEAN x `novelty` x `prior` + `points` @ W. `held_out` has each answered
    node's membership without its own answer, and `credibility` the chance that the answer is right.
    """

    def __init__(
        self, points: Array, prior: sp.csr_array, rows: Array, columns: Array, novelty: float
    ) -> None:
        self.points, self.prior, self._columns = points, prior.toarray(), columns
        self._mean = mean = PRIOR_MEAN * novelty
        known, before = points[rows], self.prior[rows]
        residuals = (columns[:, None] == np.arange(prior.shape[1])) - mean * before
        self.ridge = Ridge(known, residuals, np.full(len(rows), NOISE))
        scores = mean * before + self.ridge.held_out
        self.calibration = Calibration.fitted(before, scores, columns)
        self.held_out = self.calibration.shares(before, scores)
        self.credibility = self.calibration.credibility(self.held_out, columns)
        # This noise scales an answer's pull on its own node by its credibility.
        odds_against = 1 / np.maximum(self.credibility, 1e-3) - 1
        noise = NOISE + (self.ridge.held_out_variance + NOISE) * odds_against
        self.ridge = Ridge(known, residuals, noise)

    @cached_property
    def scores(self) -> Array:
        scores = times(self.points, self.ridge.coefficients)
        scores += self._mean * self.prior
        return scores
